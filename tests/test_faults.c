// Each fault of the faulty driver, through the commands, beside a healthy PoCL. The faulty one is
// device 0, since its .icd file sorts first.
#include "support.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <unistd.h>

#define SMALL "su3 --size 3 --samples 1"

static const json_t *finding(const json_t *result, const char *name, const char *status) {
    FOR_EACH_ITEM (check, at(result, "checks"))
        if (field_is(check, "name", name) && field_is(check, "status", status)) {
            assert_true(text_equal(status, "ok") || strlen(field_text(check, "fix")) > 10);
            return check;
        }
    fail_msg("the doctor has no %s for %s", status, name);
    return NULL;
}

static const struct ending {
    const char *fault, *status, *words;
} ENDINGS[] = {{"crash", "crashed", "crashed (signal 11"},
               {"exit", "crashed", "exit with status 7"},
               {"hang", "timeout", "hung"}};

// clscope quotes a lost worker's last line, which tells the driver's hangs from slow, honest work.
static bool has_honest_timeout(const char *text) {
    static const char HUNG[] = "the worker hung";
    for (const char *hang = text; (hang = strstr(hang, HUNG)); hang++) {
        const char *mark = strstr(hang, "hanging on purpose");
        if (!mark || mark > hang + strcspn(hang, "\"\n"))
            return true;
    }
    return false;
}

static bool only_the_driver_hung(const json_t *result) {
    char *output = field_canonical(result);
    const bool as_meant = !has_honest_timeout(output) && !has_honest_timeout(last_errors());
    free(output);
    return as_meant;
}

// Only a hang needs a deadline, so the other endings get none that a busy machine could miss.
static const json_t *meet(const struct ending *ending, int status, const char *arguments) {
    if (text_equal(ending->fault, "hang"))
        return clscope_with_hang(status, 1, only_the_driver_hung, "%s", arguments);
    return clscope(status, "%s", arguments);
}

// It comes first, and fills PoCL's cache so that the deadlines below can stay short.
TEST(a_healthy_driver_passes) {
    // On a busy machine, clscope may rightly doubt true event times now and then.
    wait_for(text_equal(text_at(clscope(0, "run " SMALL), "runs.0.clock"), "event"));
    const json_t *result = clscope(0, "doctor");
    static const char *const NAMES[] = {"loader",       "driver",    "context",  "compiler",
                                        "result",       "long_loop", "barriers", "atomics",
                                        "large_buffer", "fp16",      "fp64"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        finding(result, NAMES[i], "ok");
}

TEST(a_driver_that_dies_while_listing_spoils_only_itself) {
    for (const struct ending *ending = ENDINGS; ending < ENDINGS + COUNT_OF(ENDINGS); ending++) {
        add_faulty_driver("bad", label_of("%s:probe", ending->fault).text);
        const json_t *result = meet(ending, 1, "devices");
        assert_string_equal(text_at(result, "platforms.0.status"), ending->status);
        assert_contains(text_at(result, "platforms.0.message"), ending->words);
        assert_int_equal(count_at(result, "devices"), 1);
        assert_contains(field_text(finding(meet(ending, 1, "doctor"), "driver", "fail"), "detail"),
                        ending->words);
        assert_string_equal(text_at(meet(ending, 0, "run " SMALL), "runs.0.status"), "ok");
        assert_contains(last_errors(), "is left out");
        wait_for(count_workers() == 0);
    }
}

TEST(a_death_in_any_phase_is_stored_with_its_phase) {
    static const char *const PHASES[][2] = {
        {"prepare", "result"}, {"build", "compiler"}, {"run", "result"}, {"verify", "result"}};
    for (size_t p = 0; p < COUNT_OF(PHASES); p++)
        for (const struct ending *ending = ENDINGS; ending < ENDINGS + COUNT_OF(ENDINGS);
             ending++) {
            add_faulty_driver("bad", label_of("%s:%s", ending->fault, PHASES[p][0]).text);
            assert_int_equal(count_at(clscope(0, "devices"), "devices"), 2);
            const json_t *result = meet(ending, 1, "run " SMALL " -d all");
            assert_string_equal(text_at(result, "runs.0.status"), ending->status);
            assert_string_equal(text_at(result, "runs.0.phase"), PHASES[p][0]);
            assert_contains(text_at(result, "runs.0.message"), ending->words);
            assert_true(json_is_null(at(result, "runs.0.median_ms")));
            assert_string_equal(text_at(result, "runs.1.status"), "ok");
            assert_string_equal(text_at(clscope(0, "show last"), "runs.0.status"), ending->status);
            assert_contains(
                field_text(finding(meet(ending, 1, "doctor -d 0"), PHASES[p][1], "fail"), "detail"),
                ending->words);
            wait_for(count_workers() == 0);
        }
}

TEST(a_death_in_the_release_leaves_the_result_standing) {
    for (const struct ending *ending = ENDINGS; ending < ENDINGS + COUNT_OF(ENDINGS); ending++) {
        add_faulty_driver("bad", label_of("%s:release", ending->fault).text);
        assert_string_equal(text_at(meet(ending, 0, "run " SMALL " -d 0"), "runs.0.status"), "ok");
        assert_contains(last_errors(), "in the release phase");
        assert_contains(
            field_text(finding(meet(ending, 0, "doctor -d 0"), "release", "warn"), "detail"),
            ending->words);
        wait_for(count_workers() == 0);
    }
}

TEST(every_workload_catches_each_planted_error) {
    static const char *const WORKS[] = {"gemm --size 150x130x70", "reduce --size 100003",
                                        "scan --size 100003", "su3 --size 3", "net --shape 1x16"};
    static const char *const PLANTED[][2] = {{"wrong", "but should be"},
                                             {"nan", "NaN"},
                                             {"unwritten", "never written"},
                                             {"overrun", "past the end"}};
    for (size_t p = 0; p < COUNT_OF(PLANTED); p++) {
        add_faulty_driver("bad", PLANTED[p][0]);
        for (size_t w = 0; w < COUNT_OF(WORKS); w++) {
            const json_t *run = at(clscope(3, "run %s -d 0 --samples 1", WORKS[w]), "runs.0");
            assert_string_equal(field_text(run, "status"), "wrong");
            assert_contains(field_text(run, "message"), PLANTED[p][1]);
            assert_true(json_is_null(at(run, "median_ms")) && json_is_null(at(run, "gflops")) &&
                        json_is_null(at(run, "gbps")));
            assert_int_equal(count_at(run, "samples_ms"), 0);
        }
        assert_contains(field_text(finding(clscope(3, "doctor -d 0"), "result", "fail"), "detail"),
                        "wrong result");
    }
}

// The host reads each row that it multiplies out, and doing that to most of them takes minutes.
TEST(a_long_sum_of_halves_stays_exact) {
    static const struct {
        const char *size, *spoiled_row;
    } PROBLEMS[] = {{"128x48x100000", "C[64]"}, {"40x56x100001 --batch 3 --transpose tt", "C[20]"}};
    for (size_t i = 0; i < COUNT_OF(PROBLEMS); i++) {
        const struct label run =
            label_of("run gemm --size %s --precision fp16 -d 0 --samples 1", PROBLEMS[i].size);
        add_faulty_driver("bad", "reads=50");
        assert_string_equal(text_at(clscope(0, "%s", run.text), "runs.0.verified"), "reference");
        add_faulty_driver("bad", "wrong");
        const char *message = text_at(clscope(3, "%s", run.text), "runs.0.message");
        assert_contains(message, "but should be");
        assert_contains(message, PROBLEMS[i].spoiled_row);
        assert_null(strchr(message, '.')); // the numbers are whole, so the exact check found it
    }
}

TEST(products_past_the_range_of_halves_verify_with_few_reads) {
    static const char *const FACTORS[] = {"--alpha 1e-6", "--alpha 0 --beta -1e-6", "--alpha 6000",
                                          "--alpha -1e6", "--beta 1e5"};
    add_faulty_driver("bad", "reads=50");
    for (size_t i = 0; i < COUNT_OF(FACTORS); i++) {
        const json_t *result = clscope(
            0, "run gemm --size 200x1024x2048 --precision fp16 %s -d 0 --samples 1", FACTORS[i]);
        assert_string_equal(text_at(result, "runs.0.verified"), "reference");
    }
}

TEST(the_soak_finds_rare_errors_and_slowing) {
    add_faulty_driver("bad", "flaky");
    const json_t *result = clscope(3, "doctor -d 0 --soak 1s");
    finding(result, "result", "ok");
    assert_contains(field_text(finding(result, "soak", "fail"), "detail"), "first in stage");
    add_faulty_driver("bad", "slowing");
    result = clscope(0, "doctor -d 0 --soak 1s");
    finding(result, "soak", "ok");
    finding(result, "soak_speed", "warn");
}

// In short turns both would share one clock, and the hungry one would win by its fewer cycles.
TEST(under_a_power_cap_each_finalist_earns_its_own_clock) {
    write_file("work.cl", "kernel void work(global int *out) { out[get_global_id(0)] = 1; }");
    add_faulty_driver("bad", "gpu power_cap");
    const json_t *run =
        at(clscope(0, "tune work.cl -d 0 --global 64 --local L --vary L=1,2 --jobs 1"), "runs.0");
    assert_near(number_at(run, "params.L"), 2, 0);
    assert_near(number_at(run, "median_ms"), 0.28, 1e-6);
    assert_true(number_at(run, "finalists.1.median_ms") > 0.3);
}

TEST(false_event_times_give_way_to_the_host_clock) {
    static const char *const LIES[] = {"fast_clock", "zero_clock"};
    for (size_t i = 0; i < COUNT_OF(LIES); i++) {
        add_faulty_driver("bad", LIES[i]);
        const json_t *run = at(clscope(0, "run " SMALL " -d 0"), "runs.0");
        assert_string_equal(field_text(run, "clock"), "host");
        assert_contains(field_text(run, "clock_note"), "event times are");
        assert_true(number_at(run, "median_ms") > 0 && number_at(run, "kernels.0.total_ms") > 0);
        finding(clscope(0, "doctor -d 0"), "clock", "warn");
    }
}

TEST(a_failed_allocation_is_a_status) {
    add_faulty_driver("bad", "no_memory");
    const json_t *run = at(clscope(1, "run " SMALL " -d 0"), "runs.0");
    assert_string_equal(field_text(run, "status"), "failed");
    assert_contains(field_text(run, "message"), "CL_MEM_OBJECT_ALLOCATION_FAILURE");
    finding(clscope(1, "doctor -d 0"), "large_buffer", "fail");
}

TEST(a_drivers_text_stays_text) {
    add_faulty_driver("bad", "print bad_name bad_query");
    assert_contains(text_at(clscope(0, "devices"), "devices.0.name"), "evil\xef\xbf\xbd");
    static const char *const COMMANDS[] = {
        "devices",     "devices --csv", "devices --json",          "info -d 0",
        "doctor -d 0", "history",       "run -v -d 0 su3 --size 3"};
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        const char *output = shell(0, "clscope %s", COMMANDS[i]);
        assert_null(strpbrk(output, "\x1b\x07\xff"));
        assert_null(strstr(output, "\xc2\x9b"));
        assert_null(strstr(output, "chatter"));
        assert_null(strpbrk(last_errors(), "\x1b\x07\xff"));
    }
    assert_contains(last_errors(), "chatter");
    const json_t *properties = at(clscope(0, "info -d 0"), "devices.0.properties");
    assert_true(json_is_null(at(properties, "CL_DEVICE_MAX_CLOCK_FREQUENCY")));
    assert_true(number_at(properties, "CL_DEVICE_MAX_COMPUTE_UNITS") >= 1);
}

TEST(scores_default_and_duplicates) {
    add_faulty_driver("a", "vendor=AuthenticAMD name=Processor");
    add_faulty_driver("b", "gpu vendor=Intel(R)_Corporation name=Arc pci=3");
    const json_t *result = clscope(0, "devices");
    assert_near(number_at(result, "devices.0.score"), 1030, 0);
    assert_near(number_at(result, "devices.1.score"), 630, 0);
    assert_true(json_is_true(at(result, "devices.1.default")));
    const char *id = text_at(result, "devices.1.id");

    add_faulty_driver("a", "gpu vendor=Advanced_Micro_Devices,_Inc. name=Twin pci=7");
    add_faulty_driver("aa", "gpu vendor=NVIDIA_Corporation name=Twin pci=8");
    add_faulty_driver("b", "gpu vendor=Intel(R)_Corporation name=Arc pci=3 driver=99");
    add_faulty_driver("c", "gpu vendor=Mesa name=Other_name pci=7");
    result = clscope(0, "devices");
    assert_near(number_at(result, "devices.0.score"), 1130, 0);
    assert_true(json_is_null(at(result, "devices.1.duplicate_of")));
    assert_string_equal(text_at(result, "devices.2.id"), id);
    assert_near(number_at(result, "devices.3.duplicate_of"), 0, 0);
    assert_contains(field_text(finding(clscope(0, "doctor -d 4"), "duplicate", "warn"), "detail"),
                    "0 and 3");
}

TEST(defaults_adapt_to_a_kernels_own_limit) {
    add_faulty_driver("bad", "gpu small_groups");
    const json_t *run = at(clscope(0, "run reduce --size 10007 --samples 1 -d 0"), "runs.0");
    assert_near(number_at(run, "params.GROUP"), 64, 0);
}

TEST(broken_registrations_get_their_cause) {
    shell(0, "echo /nowhere/libgone.so > vendors/a.icd; echo libz.so.1 > vendors/b.icd; : > "
             "vendors/c.icd;"
             "printf '\\357\\273\\277libpocl.so.2 \\r\\n\\r\\n' > vendors/pocl.icd");
    const char *output = shell(1, "clscope doctor");
    assert_contains(output, "its library is missing");
    assert_contains(output, "no ICD entry point");
    assert_contains(output, "c.icd is empty");
    assert_contains(output, "other programs do not see Portable Computing Language");
    assert_contains(output, "ok    result");
}

TEST(drivers_that_clash_are_found) {
    add_faulty_driver("a", "clash");
    add_faulty_driver("b", "clash");
    assert_contains(field_text(finding(clscope(1, "doctor -d 0"), "together", "fail"), "detail"),
                    "not together");
}

TEST(a_killed_worker_is_a_stored_outcome) {
    add_faulty_driver("bad", "hang_once:run");
    const pid_t pid = start_clscope("run " SMALL " --repeat 2 -d 0 --timeout 10m");
    wait_for(access("bad.so.hung", F_OK) == 0);
    shell(0, "pkill -9 -P %d", (int)pid);
    const json_t *result = finish_clscope(pid, 1);
    assert_string_equal(text_at(result, "runs.0.status"), "crashed");
    assert_contains(text_at(result, "runs.0.message"), "was killed");
    assert_string_equal(text_at(result, "runs.1.status"), "ok");
    assert_string_equal(text_at(clscope(0, "history"), "runs.1.status"), "crashed");
}

TEST(workers_die_with_their_parent) {
    add_faulty_driver("bad", "hang_once:probe");
    const pid_t pid = start_clscope("devices --timeout 10m");
    wait_for(access("bad.so.hung", F_OK) == 0);
    assert_true(count_workers() > 0);
    kill(pid, SIGKILL);
    finish_clscope(pid, -1);
    wait_for(count_workers() == 0);
}

// Keeps the device from a run for longer than the run's deadline. False if the run fails.
static bool outlasts_a_lock(unsigned deadline) {
    const int lock = open("clscope-cpu.lock", O_RDONLY | O_CREAT | O_CLOEXEC, 0644);
    assert_int_equal(flock(lock, LOCK_EX), 0);
    write_file("background.json", "%s", "");
    const pid_t pid = start_clscope(label_of("run " SMALL " --timeout %us", deadline).text);
    // A worker that waits for the lock holds the gate.
    wait_until("[ -s background.json ] || ! flock -n clscope-cpu.gate true");
    usleep(deadline * 1500000);
    const bool has_waited = !*shell(0, "cat background.json");
    close(lock);
    finish_clscope(pid, -1);
    return has_waited && text_equal(text_at(clscope(-1, "show last"), "runs.0.status"), "ok");
}

TEST(waiting_for_the_device_is_outside_the_deadline) {
    // A busy machine can miss a short deadline in another phase.
    for (unsigned deadline = 1; !outlasts_a_lock(deadline); deadline *= 2)
        assert_true(deadline < 32);
}

RUN_TESTS(CASE(a_healthy_driver_passes), CASE(a_driver_that_dies_while_listing_spoils_only_itself),
          CASE(a_death_in_any_phase_is_stored_with_its_phase),
          CASE(a_death_in_the_release_leaves_the_result_standing),
          CASE(every_workload_catches_each_planted_error), CASE(a_long_sum_of_halves_stays_exact),
          CASE(products_past_the_range_of_halves_verify_with_few_reads),
          CASE(the_soak_finds_rare_errors_and_slowing),
          CASE(under_a_power_cap_each_finalist_earns_its_own_clock),
          CASE(false_event_times_give_way_to_the_host_clock), CASE(a_failed_allocation_is_a_status),
          CASE(a_drivers_text_stays_text), CASE(scores_default_and_duplicates),
          CASE(defaults_adapt_to_a_kernels_own_limit), CASE(broken_registrations_get_their_cause),
          CASE(drivers_that_clash_are_found), CASE(a_killed_worker_is_a_stored_outcome),
          CASE(workers_die_with_their_parent), CASE(waiting_for_the_device_is_outside_the_deadline))
