// The loop of editing a kernel and running it again.
#include "probe/build_log.h"
#include "support.h"

#define SCALE "scale.cl --global 4096//STEP --local 8 --arg in=4096 --arg out=4096 --samples 1"

static void write_kernel(const char *before, const char *value) {
    write_file("scale.cl",
               "#include \"factor.h\"\n#ifndef STEP\n#define STEP 1\n#endif\n%s\n"
               "kernel void scale(global const float *in, global float *out) {\n"
               "    for (int i = get_global_id(0) * STEP; i < (get_global_id(0) + 1) * STEP; i++)\n"
               "        out[i] = %s;\n}\n",
               before, value);
}

// Its winner is STEP=2, which is not the source's default.
static void tune_first_version(void) {
    write_file("factor.h", "#define FACTOR 3.0f\n");
    write_kernel("", "in[i] * FACTOR / 7");
    assert_near(number_at(clscope(0, "tune " SCALE " --vary STEP=1,2 --where 'STEP > 1'"),
                          "runs.0.params.STEP"),
                2, 0);
}

TEST(an_edit_keeps_the_winner_and_tells_what_changed) {
    tune_first_version();
    write_kernel("// A new comment, and other rounding.", "in[i] * (FACTOR / 7)");
    const json_t *run = at(clscope(0, "run " SCALE), "runs.0");
    assert_near(number_at(run, "params.STEP"), 2, 0);
    assert_contains(text_at(run, "params_note"), "its winner is kept");
    assert_true(json_is_false(at(run, "outputs_changed")));
    assert_near(number_at(run, "previous.run"), 1, 0);
    assert_contains(shell(0, "clscope show last | tr -s ' \\n' ' '"), "as the previous version");

    write_kernel("", "i == 1234 ? 0.01f + in[i] * FACTOR / 7 : in[i] * FACTOR / 7");
    run = at(clscope(0, "run " SCALE), "runs.0");
    assert_true(json_is_true(at(run, "outputs_changed")));
    assert_string_equal(text_at(run, "changed_output"), "out");
    assert_string_not_equal(text_at(run, "verified"), "reference");
    assert_true(json_is_null(at(clscope(0, "run " SCALE " --seed 1"), "runs.0.outputs_changed")));
}

TEST(a_winner_that_no_longer_holds_gives_way_to_the_defaults) {
    tune_first_version();
    write_kernel("#if STEP == 2\n#error not any more\n#endif", "in[i]");
    const json_t *run = at(clscope(0, "run " SCALE), "runs.0");
    assert_near(number_at(run, "params.STEP"), 1, 0);
    assert_contains(text_at(run, "params_note"), "not any more");
    run = at(clscope(0, "run " SCALE " --where 'STEP != 2'"), "runs.0");
    assert_contains(text_at(run, "params_note"), "no longer valid");
    assert_contains(last_errors(), "STEP != 2");
}

TEST(headers_and_data_files_are_part_of_a_version) {
    tune_first_version();
    write_file("factor.h", "#define FACTOR 4.0f\n");
    assert_true(json_is_true(at(clscope(0, "run " SCALE " --save a"), "runs.0.outputs_changed")));

    const char *from_file = "run scale.cl --global 4096 --arg in=data.npy --samples 1";
    shell(0, "cp a/inputs/in.npy data.npy");
    const json_t *first = clscope(0, "%s", from_file);
    shell(0, "cp a/out.npy data.npy");
    const json_t *second = clscope(0, "%s", from_file);
    assert_string_not_equal(text_at(first, "runs.0.source_hash"),
                            text_at(second, "runs.0.source_hash"));
    assert_true(json_is_true(at(second, "runs.0.outputs_changed")));
}

static size_t occurrences(const char *text, const char *part) {
    size_t count = 0;
    for (const char *found = text; (found = strstr(found, part)); found++)
        count++;
    return count;
}

TEST(a_build_error_names_the_users_line_once_and_ends_a_tuning) {
    write_file("factor.h", "#define FACTOR 3.0f\n");
    write_kernel("", "in[i] * FACTOR");
    clscope(0, "init scale.cl --global 64 --local 8 --vary 'STEP=range(1, 100)' -o p.json");
    write_kernel("", "in[i] * FCATOR");
    static const char *const COMMANDS[] = {("run " SCALE), "run p.json", "tune p.json --budget 1h"};
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
        assert_int_equal(occurrences(shell(1, "clscope %s 2>&1", COMMANDS[i]), "scale.cl:8:"), 1);
    shell(1, "clscope run " SCALE " --set STEP=1,2");
    // It has a line of its own, in either of the orders that compilers have.
    assert_int_equal(occurrences(last_errors(), "\nerror: scale.cl:8:") +
                         occurrences(last_errors(), "\nscale.cl:8:"),
                     1);
    assert_in_range(count_at(clscope(0, "show last"), "runs.0.trials"), 6, 40);
    assert_contains(text_at(clscope(1, "run p.json"), "runs.0.message"), "build: scale.cl:8:");

    write_file("factor.h", "\n#error in the header\n");
    assert_contains(text_at(clscope(1, "run p.json"), "runs.0.message"), "factor.h:2:");
}

// The logs are as NVIDIA's driver 580 writes them.
TEST(lines_of_the_whole_source_become_the_users_own) {
    const char *source = "#define Q 1\n#line 1 \"a.cl\"\none\ntwo\n#line 1 \"b.cl\"\none\ntwo\n";
    struct text mended = {0};
    build_log_mend("In file included from <kernel>:3:\n./h.h:2:2: error: in header\n"
                   "<kernel>:7:13: error: use of 'oops'\n<kernel>:1:11: note: expanded from macro",
                   source, &mended);
    assert_string_equal(
        mended.data, "In file included from a.cl:1:\n./h.h:2:2: error: in header\n"
                     "b.cl:2:13: error: use of 'oops'\n<kernel>:1:11: note: expanded from macro");
    assert_string_equal(build_log_first_error(strstr(mended.data, "b.cl"), source),
                        "b.cl:2:13: use of 'oops'");
    text_free(&mended);

    write_file("bad.cl", "kernel void k(global int *a) {\n\n    a[0] = Q + oops;\n}\n");
    assert_contains(shell(1, "oclgrind clscope run bad.cl --global 1 --set Q=1 2>&1"), "bad.cl:3:");
}

TEST(runs_that_differ_only_in_their_launch_are_told_apart) {
    write_file("fill.cl", "kernel void fill(global int *out) { out[get_global_id(0)] = STEP; }\n");
    clscope(0, "run fill.cl --vary STEP=1,2 --samples 1 --global 64 --local 8");
    clscope(0, "run fill.cl --vary STEP=1,2 --samples 1 --global 64 --local 16");
    const char *list = shell(0, "clscope history");
    assert_contains(list, "local=8");
    assert_contains(list, "local=16");
    assert_null(strstr(list, "global="));
    assert_contains(shell(0, "clscope compare 1 2 | tr -s ' '"), "launch.local 8 16");

    clscope(0, "run fill.cl --vary STEP=1,2 --samples 1 --global 128 --local 16");
    assert_contains(shell(0, "clscope history"), "global=128 local=16");
}

RUN_TESTS(CASE(lines_of_the_whole_source_become_the_users_own),
          CASE(runs_that_differ_only_in_their_launch_are_told_apart),
          CASE(an_edit_keeps_the_winner_and_tells_what_changed),
          CASE(a_winner_that_no_longer_holds_gives_way_to_the_defaults),
          CASE(headers_and_data_files_are_part_of_a_version),
          CASE(a_build_error_names_the_users_line_once_and_ends_a_tuning))
