// Drivers are found wherever the loader finds them, and the doctor names only causes that it
// proved.
#include "support.h"

#include "jobs/doctor/loader_checks.h"
#include "worker/drivers.h"

#define SYSTEM_LOADER "\"$(ldd \"$CLSCOPE\" | awk '/libOpenCL/ { print $3 }')\""

static const char *doctor(const char *setup) {
    return shell(-1, "%s; clscope doctor", setup);
}

// The copy of the loader names another folder, as conda's does.
TEST(a_loaders_own_vendors_folder_is_read) {
    char prefix[] = "/tmp/XXXXXX";
    assert_non_null(mkdtemp(prefix));
    shell(
        0,
        "mkdir -p other %s/OpenCL && cp -r vendors %s/OpenCL && printf '\\0%s/OpenCL/vendors\\0' | "
        "cat " SYSTEM_LOADER
        " - > other/libOpenCL.so.1 && echo libown.so > %s/OpenCL/vendors/own.icd",
        prefix, prefix, prefix, prefix);
    const char *listed =
        shell(-1, "unset OCL_ICD_VENDORS; LD_LIBRARY_PATH=other clscope devices --json; rm -r %s",
              prefix);
    assert_contains(listed, label_of("%s/OpenCL/vendors/own.icd", prefix).text);
}

TEST(a_driver_may_stand_in_the_loaders_place) {
    shell(0, "mkdir -p board && ln -sf \"$(find /usr/lib -name liboclgrind-rt.so | head -1)\" "
             "board/libOpenCL.so.1");
    const char *listed = shell(0, "LD_LIBRARY_PATH=board clscope devices");
    assert_contains(listed, "Oclgrind");
    assert_null(strstr(listed, "Portable"));
    shell(0, "LD_LIBRARY_PATH=board clscope run su3 --samples 1");
}

TEST(a_cache_folder_is_blamed_only_if_a_fresh_one_helps) {
    const char *said = doctor("touch plain; export POCL_CACHE_DIR=plain/cache");
    assert_contains(said, "its cache folder is not writable (POCL_CACHE_DIR=plain/cache)");
    assert_null(strstr(said, "kernel module"));
    assert_null(strstr(said, "Install your"));
    assert_contains(doctor("unset POCL_CACHE_DIR; export XDG_CACHE_HOME=$PWD/plain/cache"),
                    "not writable (XDG_CACHE_HOME=");

    shell(0, "rm vendors/*");
    add_faulty_driver("broken", "crash:probe");
    said = doctor("export POCL_CACHE_DIR=plain/cache POCL_WHATEVER=1");
    assert_contains(said, "crashed");
    assert_null(strstr(said, "it works with"));
}

TEST(a_variable_or_a_limit_is_blamed_if_the_driver_works_without_it) {
    assert_contains(doctor("export POCL_AFFINITY=0 POCL_DEVICES=nonsense"),
                    "POCL_DEVICES is 'nonsense'; it works without that variable");
#ifndef __SANITIZE_ADDRESS__ // which reserves terabytes, and so cannot start under such a limit
    assert_contains(doctor("ulimit -S -v 150000"),
                    "(ulimit -v) is 146 MiB; it works with a higher");
#endif
}

TEST(a_malformed_name_of_a_driver_is_named) {
    static const char *const CASES[][2] = {
        {"OCL_ICD_VENDORS=vendors:/etc", "it is a list, and should be one folder"},
        {"OCL_ICD_VENDORS='~/vendors'", "it holds a ~"},
        {"OCL_ICD_VENDORS=/etc/OpenCL/vendor", "no such folder or file exists"},
        {"OCL_ICD_VENDORS=. OCL_ICD_FILENAMES=vendors/pocl.icd", "it should name libraries"},
        {"OCL_ICD_VENDORS=. OCL_ICD_FILENAMES='a.so;b.so'", "separated by colons"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_contains(doctor(label_of("export %s", CASES[i][0]).text), CASES[i][1]);
    assert_contains(doctor("echo libOpenCL.so.1 > vendors/pocl.icd"),
                    "pocl.icd names libOpenCL.so.1, which is the ICD loader and not a driver");
}

// A copy of the faulty driver that brings its own libstand.so, with the symbol versions given.
static void add_driver_with_library(const char *name, const char *version) {
    write_file("stand.c", "int stand(void) { return 0; }\n");
    write_file("stand.map", "%s { stand; };\n", version);
    write_file("needs.c", "int stand(void);\nint needs(void) { return stand(); }\n");
    shell(0,
          "mkdir -p %s && cc -shared -fPIC stand.c "
          "-Wl,-soname,libstand.so,--version-script=stand.map "
          "-o %s/libstand.so && cp \"$CLSCOPE_TEST_FAULTY\" %s/faulty.so && "
          "cc -shared -fPIC needs.c -Wl,--no-as-needed,-rpath,$PWD/%s %s/libstand.so "
          "$PWD/%s/faulty.so "
          "-o %s/driver.so && echo $PWD/%s/driver.so > vendors/%s.icd",
          name, name, name, name, name, name, name, name, name);
}

TEST(a_driver_that_needs_a_newer_library_than_another_has_loaded_is_explained) {
    shell(0, "rm vendors/*");
    add_driver_with_library("older", "GLIBCXX_1");
    add_driver_with_library("newer", "GLIBCXX_2");
    const char *said = shell(-1, "clscope doctor -d none");
    assert_contains(said, "does not load beside the others");
    assert_contains(said, "version `GLIBCXX_");
    assert_contains(said, "Name the newer one in LD_PRELOAD");
}

static const char *advice_under(const char *vendor, const char *origin) {
    static struct label advice;
    struct listing listing = {0};
    struct platform *platform = RECORD_PUSH(&PLATFORM_TYPE, &listing.platforms);
    TEXT_COPY(platform->name, "Missed");
    text_set(&platform->icd, "libmissed.so");
    text_set(&platform->origin, origin);
    struct worker_reply reply;
    record_init(&WORKER_REPLY_TYPE, &reply);
    reply.status = STATUS_OK;
    platform->status = STATUS_OK;
    TEXT_COPY(reply.listing.loader.vendor, vendor);
    struct checks checks = {0};
    doctor_check_loader(&checks, &listing, &reply);
    assert_int_equal(checks.count, 2);
    TEXT_COPY(advice.text, text_get(&checks.items[1].finding.advice));
    record_list_release(&CHECK_TYPE, &checks);
    record_list_release(&PLATFORM_TYPE, &listing.platforms);
    return advice.text;
}

TEST(advice_on_a_missed_driver_suits_the_loader_and_the_file) {
    write_file("clean.icd", "libmissed.so\n");
    write_file("windows.icd", "libmissed.so\r\n");
    assert_contains(advice_under("Khronos Group", "clean.icd"), "a folder with a final slash");
    assert_contains(advice_under("OCL Icd free software", "windows.icd"), "one plain line");
    assert_contains(advice_under("OCL Icd free software", "clean.icd"), "The cause is not known");
}

TEST(pocl_is_known_by_its_nickname) {
    assert_int_equal(count_at(clscope(0, "devices -d PoCL"), "devices"), 1);
}

TEST(a_copy_with_an_unusable_tracer_is_warned_of) {
    assert_null(strstr(shell(0, "clscope doctor --json"), "\"tracer\""));
    // Leaving the tracer out would not do, since this machine may have one installed.
    shell(0, "mkdir a:b && cp \"$CLSCOPE\" \"${CLSCOPE%%/*}/libclscope-tracer.so\" a:b");
    const char *report = shell(0, "./a:b/clscope doctor");
    assert_contains(report, "has a colon");
    assert_contains(report, "cannot trace");
}

RUN_TESTS(CASE(a_loaders_own_vendors_folder_is_read), CASE(a_driver_may_stand_in_the_loaders_place),
          CASE(a_cache_folder_is_blamed_only_if_a_fresh_one_helps),
          CASE(a_variable_or_a_limit_is_blamed_if_the_driver_works_without_it),
          CASE(a_malformed_name_of_a_driver_is_named),
          CASE(a_driver_that_needs_a_newer_library_than_another_has_loaded_is_explained),
          CASE(advice_on_a_missed_driver_suits_the_loader_and_the_file),
          CASE(pocl_is_known_by_its_nickname), CASE(a_copy_with_an_unusable_tracer_is_warned_of))
