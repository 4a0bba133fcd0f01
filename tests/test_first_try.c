// What a first try with a kernel of one's own gets wrong, and what clscope then says.
#include "model/outputs.h"
#include "support.h"

#include <signal.h>

#define MATVEC                                                                                     \
    "run $CLSCOPE_TEST_SOURCE/examples/matvec.cl --samples 1 --global rows --set rows=16 "

static const char *finding_of(const json_t *result, const char *name) {
    FOR_EACH_ITEM (finding, at(result, "runs.0.findings"))
        if (text_equal(text_at(finding, "name"), name))
            return text_at(finding, "detail");
    return NULL;
}

TEST(a_read_outside_a_buffer_names_that_buffer) {
    const json_t *result = clscope(0, MATVEC "--set cols=16");
    assert_contains(finding_of(result, "reads_outside"), "reads outside A, and");
    assert_contains(shell(0, "clscope show last"), "A, x, y: one element for each work-item");

    result = clscope(0, MATVEC "--set cols=17 --arg 'A=rows*cols'");
    assert_contains(finding_of(result, "reads_outside"), "reads outside x, and");
    assert_string_equal(text_at(result, "runs.0.input.assumed_sizes"), "x, y");

    result = clscope(0, MATVEC "--set cols=17 --arg 'A=rows*cols' --arg x=cols");
    assert_int_equal(count_at(result, "runs.0.findings"), 0);
    assert_int_equal(count_at(result, "runs.0.outputs"), 1);
}

TEST(one_element_before_the_start_shows_in_every_type) {
    write_file("k.cl", "kernel void k(global const T *x, global T *y) {\n"
                       "    y[get_global_id(0)] = x[(long)get_global_id(0) - 1]; }\n");
    const json_t *result = clscope(0, "run k.cl --global 64 --samples 1 --set T=float,int,double");
    assert_int_equal(count_at(result, "runs"), 3);
    FOR_EACH_ITEM (run, at(result, "runs"))
        assert_string_equal(text_at(run, "findings.0.name"), "reads_outside");
}

TEST(a_crash_points_to_the_sizes_that_were_assumed) {
    write_file("k.cl", "kernel void k(global int *y) { y[get_global_id(0) + (1L << 44)] = 1; }\n");
    const char *page = shell(1, "clscope run k.cl --global 64");
    assert_contains(page, "--arg NAME=COUNT");
    assert_contains(page, "`clscope check`");
}

TEST(two_names_in_one_option_are_refused_with_the_right_form) {
    write_file("k.cl", "kernel void k(global int *x, global int *y, int m, int n) { *y = m + n; }");
    assert_contains(text_at(clscope(2, "run k.cl --global n --set m=1,n=2"), "error.message"),
                    "give each name its own --set");
    const char *command = "run k.cl --global 1 --set m=1 --set n=2 --samples 1";
    assert_contains(text_at(clscope(2, "%s --arg 'x=1, y=2'", command), "error.message"),
                    "give each name its own --arg");
    clscope(0, "%s --fill 'x=max(0,i==1)'", command);
}

#define MIRROR(attribute)                                                                          \
    attribute " kernel void k(global int *y, local int *tile) {\n"                                 \
              "    tile[get_local_id(0)] = y[get_global_id(0)]; barrier(CLK_LOCAL_MEM_FENCE);\n"   \
              "    y[get_global_id(0)] += tile[get_local_size(0) - 1 - get_local_id(0)]; }\n"

TEST(local_memory_needs_a_known_work_group) {
    write_file("k.cl", MIRROR(""));
    assert_contains(text_at(clscope(2, "run k.cl --global 64"), "error.message"), "add: --local X");
    assert_non_null(
        finding_of(clscope(0, "run k.cl --global 64 --arg tile=64 --samples 1"), "open_group"));
    assert_null(
        finding_of(clscope(0, "run k.cl --global 64 --local 16 --samples 1"), "open_group"));
    write_file("k.cl", MIRROR("__attribute__((reqd_work_group_size(16, 1, 1)))"));
    assert_int_equal(count_at(clscope(0, "run k.cl --global 64 --samples 1"), "runs.0.findings"),
                     0);
}

// Gives the run's `outputs_changed`, against the version before.
static const json_t *change_after_edit(const char *arguments, const char *body) {
    write_file("k.cl", "#define I get_global_id(0)\nkernel void k(%s) { %s }\n", arguments, body);
    return at(clscope(0, "run k.cl --global 64 --samples 1"), "runs.0.outputs_changed");
}

TEST(a_renamed_output_is_still_compared) {
    change_after_edit("global int *x, global int *y", "y[I] = 2 * x[I];");
    assert_true(
        json_is_false(change_after_edit("global int *x, global int *out", "out[I] = 2 * x[I];")));
    assert_true(
        json_is_true(change_after_edit("global int *x, global int *y", "y[I] = 3 * x[I];")));
}

TEST(outputs_that_cannot_all_be_paired_are_not_said_to_agree) {
    struct fingerprint one[] = {{.name = "x", .hash = "1"}, {.name = "y", .hash = "2"}};
    const struct fingerprints both = {one, 2};
    const struct fingerprints only_first = {one, 1};
    struct label name;
    assert_int_equal(fingerprints_differ(&both, &only_first, &name).kind, VALUE_NONE);
    assert_int_equal(fingerprints_differ(&only_first, &both, &name).kind, VALUE_NONE);
    one[1].is_untouched = true; // an input that has since been made const
    assert_int_equal(fingerprints_differ(&both, &only_first, &name).kind, VALUE_BOOL);
}

TEST(kernels_of_one_name_from_two_files_have_a_history_each) {
    write_file("a.cl", "kernel void f(global int *y) { y[get_global_id(0)] = -1; }\n");
    shell(0, "cp a.cl b.cl");
    clscope(0, "run a.cl --global 64 --samples 1 --repeat 2");
    clscope(0, "run b.cl --global 64 --samples 1");
    assert_contains(shell(0, "clscope history --by problem"), "f 64 (a.cl)");
    const char *rows = shell(0, "clscope history --by problem --csv | cut -d, -f4,7");
    assert_string_equal(rows, "file,run_count\nb.cl,1\na.cl,2\n");
}

TEST(an_interrupted_sweep_names_what_is_left) {
    write_file("k.cl", "kernel void k(global volatile int *y, int turns) {\n"
                       "    do y[get_global_id(0)] = -1; while (turns); }\n");
    const pid_t pid = start_clscope("run k.cl --global 1 --samples 1 --set turns=0,1,2");
    wait_until("clscope history --csv | grep -q custom");
    kill(pid, SIGINT);
    assert_int_equal(count_at(finish_clscope(pid, 130), "runs"), 1);
    assert_contains(shell(0, "cat background.txt"),
                    "2 of 3 were not done, and need the command again: k turns=1; k turns=2");
}

RUN_TESTS(CASE(a_read_outside_a_buffer_names_that_buffer),
          CASE(one_element_before_the_start_shows_in_every_type),
          CASE(a_crash_points_to_the_sizes_that_were_assumed),
          CASE(two_names_in_one_option_are_refused_with_the_right_form),
          CASE(local_memory_needs_a_known_work_group), CASE(a_renamed_output_is_still_compared),
          CASE(outputs_that_cannot_all_be_paired_are_not_said_to_agree),
          CASE(kernels_of_one_name_from_two_files_have_a_history_each),
          CASE(an_interrupted_sweep_names_what_is_left))
