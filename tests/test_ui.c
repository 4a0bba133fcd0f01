// The real program in a real terminal, by tmux.
#include "terminal.h"

#define CLICK_ON_HISTORY "-l \"$(printf '\\033[M T!\\033[M#T!')\"" // the tab

TEST(browse_and_search_device_info) {
    add_faulty_driver("first", "name=Twin vendor=NVIDIA");
    open_ui("clscope");
    assert_contains(await("Score 1030 = 1000 vendor (NVIDIA)"), "unchecked");
    press("Home Enter", "CL_PLATFORM_NAME");
    assert_null(strstr(press("/ compute_un Enter", "Matching 'compute_un'"), "CL_PLATFORM_NAME"));
    await("CL_DEVICE_MAX_COMPUTE_UNITS");
    press("Escape", "CL_PLATFORM_NAME");
    press("Escape", "Platform and device");
    press("m j c", "A is left");
    assert_null(strstr(press("o", "* NAME"), "MAX_COMPUTE_UNITS"));
    assert_contains(await("* VENDOR"), "Twin");
    press("?", "Hide or show what is the same");
    press(CLICK_ON_HISTORY, "Nothing is stored yet");
    quit("q");
}

// How much time the timeline shows, as the first words of its heading.
static struct label span_shown(const char *screen) {
    const char *end = strstr(screen, " shown;");
    assert_non_null(end);
    const char *start = (const char *)memrchr(screen, '\n', (size_t)(end - screen)) + 1;
    return label_of("%.*s", (int)(end - start), start);
}

TEST(profile_a_network_and_find_its_slowest_layer) {
    struct weights weights = {.blocks = 1, .filters = 16, .side = 19};
    weights_make(&weights, 1);
    write_weights("my network.txt", &weights);
    weights_release(&weights);
    open_ui("clscope");
    await("Score");
    press("r", "$ clscope run -d");
    choose("] net");
    press("Space", "$ clscope run net -d");
    fill("weights", "my Tab", "--weights 'my network.txt'");
    press("r", "Done: clscope run net");
    press("Enter", "Winrate");
    const json_t *run = at(clscope(0, "show last"), "runs.0");
    const json_t *slowest = at(run, "layers.0");
    FOR_EACH_ITEM (layer, at(run, "layers"))
        if (field_real(layer, "total_ms") > field_real(slowest, "total_ms"))
            slowest = layer;
    // A slowest layer is named only if it stands out, which the machine decides.
    const char *named = strstr(press("Right Right", "Error"), "Slowest ");
    if (named)
        assert_contains(named, label_of("layer %s:", field_text(slowest, "name")).text);
    assert_contains(strstr(press("s", "Slowest first"), "Share\n"),
                    label_of("Share\n    %s ", field_text(slowest, "name")).text);
    const char *whole = press("Right", "Gap before");
    // The number of commands in a pass follows the device's vector width.
    const struct label last_command = label_of("▸ %zu  download", count_at(run, "timeline"));
    const char *zoomed = press("+ + End", last_command.text);
    assert_string_not_equal(span_shown(zoomed).text, span_shown(whole).text);
    press("Right", "median");
    press("Right", "Run peak");
    press("e Tab Tab Tab Enter Enter", "Done: clscope export 1 --format trace");
    assert_contains(shell(0, "cat run-1.json"), "traceEvents");
    quit("q");
}

TEST(run_a_source_and_write_its_problem_file) {
    unsetenv("CLSCOPE_CEILINGS");
    shell(0, "cp \"$CLSCOPE_TEST_SOURCE\"/examples/saxpy.cl . && echo mine > saxpy.json");
    open_ui("clscope");
    press("2", "Do: run");
    fill("file", "saxpy.cl", "clscope run saxpy.cl");
    fill("global", "n", "--global n");
    fill("operations", "'2*n'", "--operations");
    fill("set", "n=4Ki Space a=2", "--set a=2");
    press("r", "Done: clscope run saxpy.cl");
    press("Enter", "Run 1: saxpy n=4096 a=2");
    press("Right Right Right Right Right", "memory bounds this run");
    press("2 Left", "[Form]");
    choose("Do: run");
    press("Enter Enter Enter", "$ clscope explain saxpy.cl");
    press("r", "Done: clscope explain");
    await("Verdict");
    press("Left", "[Form]");
    press("Enter", "$ clscope check saxpy.cl");
    press("r", "no errors");
    press("Left", "[Form]");
    press("Enter", "saxpy-2.json");
    press("r", "Done: clscope init");
    assert_string_equal(shell(0, "cat saxpy.json"), "mine\n");
    assert_near(number_at(clscope(0, "run saxpy-2.json --samples 1"), "runs.0.flops"), 8192, 0);
    quit("q");
}

TEST(tune_twice_and_compare) {
    open_ui("clscope");
    await("Score");
    press("t", "$ clscope tune");
    choose("] su3");
    press("Space", "$ clscope tune su3");
    fill("size", "3", "--size 3");
    fill("trials", "3", "--trials 3");
    press("r Left r 4", "best so far");
    wait_until("[ $(clscope history --csv | grep -c ,ok,) = 2 ]");
    press("5", "2 runs");
    press("End m Home c", "B: run 2, 3 trials");
    assert_contains(press("End", "Both tried"), "AHEAD");
    assert_contains(press("5 Enter Right", "Of best"), "(the winner)");
    press("s", "Order: slowest");
    press("r C-u 1s Enter", "The job is done");
    assert_true(count_at(clscope(0, "show 3"), "runs.0.trials") > 3);
    quit("q");
}

TEST(a_users_broken_kernel_is_not_held_against_the_device) {
    write_file("wild.cl", "kernel void wild(global int *out) { out[1L << 50] = 1; }");
    assert_string_equal(text_at(clscope(1, "run wild.cl --global 64"), "runs.0.status"), "crashed");
    open_ui("clscope");
    await("crashed on your code");
    quit("q");
}

TEST(a_driver_crashes_and_one_hangs_in_mid_job) {
    add_faulty_driver("bad1", "name=Crasher crash:run");
    add_faulty_driver("bad2", "name=Hanger hang:build");
    open_ui("clscope");
    await("Hanger");
    press("2", "Workloads");
    choose("] su3");
    press("Space", "$ clscope run su3");
    choose("Crasher");
    press("Space j Space r", "crashed (signal 11");
    await("Running: clscope run su3");
    await("fp32: build");
    press("1", "last run crashed");
    press("q", "Cancel it and quit?");
    press("n x 2", "Cancelled: clscope run su3");
    press("Left r", "Running");
    quit("q y");
}

TEST(the_history_works_with_no_driver_and_in_ascii) {
    store_times("old", "'device': {'driver': '1'}", "10 11");
    store_times("new", "'device': {'driver': '2'}, 'started': '2026-02-01T00:00:00Z'", "22");
    shell(0, "rm vendors/*");
    open_ui("LC_ALL=C NO_COLOR=1 clscope");
    await("no OpenCL driver is installed");
    press("5", "3 runs");
    for (const char *screen = press("Right Right", ": new driver"); *screen; screen++)
        assert_true((uint8_t)*screen < 0x80);
    assert_string_equal(shell(-1, TMUX "capture-pane -e -p | grep -c '[[;]3[0-8][;m]'"), "0\n");
    press("Left Left / old Enter", "2 runs matching 'old'");
    press("t kept Enter", "Done: clscope tag 2 kept");
    press("j d", "Delete run 1");
    press("n d y", "1 run matching");
    assert_string_equal(field_label(at(clscope(0, "show all"), "runs.0.tags")).text, "kept old");
    quit("q");
}

TEST(the_terminal_is_restored_on_every_way_out) {
    static const char *const WAYS[][2] = {
        {"TERM", "ended with 0"}, {"INT", "ended with 0"}, {"SEGV", "ended with 139"}};
    for (size_t i = 0; i < COUNT_OF(WAYS); i++) {
        open_ui("ulimit -c 0; clscope");
        await("Score");
        shell(0, "pkill -%s -x -P $(" TMUX "display -p '#{pane_pid}') clscope", WAYS[i][0]);
        check_restored(WAYS[i][1]);
    }
    open_ui("bash --norc -i -c \"clscope; echo suspended; read; fg\"");
    press("C-z", "suspended");
    assert_string_equal(shell(0, TMUX "display -p '#{alternate_on}#{mouse_any_flag}'"), "00\n");
    press("Enter", "1 Devices");
    quit("q");
}

TEST(history_moves_past_its_window_and_finds_what_it_shows) {
    store_times("many",
                "'workload': 'net', 'problem': {'blocks': 6, 'filters': 64, 'side': 19, 'batch': "
                "8, 'threads': 1, 'precision': 'fp32'}",
                shell(0, "seq 150"));
    store_times("other", "", "1");
    open_ui("clscope");
    press("5", "1 of 151");
    press("-N 103 j", "104 of 151");
    press("/ 6x64 Space b8 Enter", "of 150 runs matching '6x64 b8'");
    press("e csv Enter Enter", "Done: clscope export 150 --format csv");
    assert_contains(shell(0, "cat run-150.csv"), "median_ms");
    quit("q");
}

TEST(each_workload_keeps_its_own_options) {
    open_ui("clscope");
    press("2", "Do: run");
    choose("] gemm");
    press("Enter", "clscope run gemm");
    choose("] su3");
    press("Enter", "clscope run gemm su3");
    fill("size", "64", "clscope run gemm --size 64");
    await("clscope run su3\n");
    quit("q");
}

TEST(a_click_on_a_tab_acts_as_its_key) {
    open_ui("clscope");
    press("5 Right Right", "[Trend]");
    // Asking for the tab that is shown goes to its first page.
    press(CLICK_ON_HISTORY, "[Runs]");
    quit("q");
}

TEST(a_refused_delete_keeps_the_mark_and_the_open_page) {
    store_times("kept", "", "10 11");
    shell(0, "mkfifo pipe");
    open_ui("clscope");
    press("5", "2 runs");
    press("j m Enter", "Run 1");
    // An export to a pipe waits for its reader.
    press("Escape", "2 runs");
    press("e Enter C-u pipe Enter y", "Working...");
    press("d y", "Not done");
    shell(0, "cat pipe");
    await("Done: clscope export 1");
    press("3", "Run 1");
    press("5", "2 runs");
    press("Home c", "Run 2 (B) against run 1 (A)");
    quit("q");
}

TEST(trace_a_program_and_browse_its_timeline) {
    write_file("an app", "echo NOI''SE | tee /dev/tty; cat; rm -f go; \"$CLSCOPE_TEST_BUILD/"
                         "traced_program\" lingers 12000; sleep 100\n");
    open_ui("clscope");
    press("6", "There is no trace yet");
    press("r r", "Choose 'program' first");
    fill("program", "sh Space '\"an' Space app", "-- sh 'an app'");
    press("r", "quote that is not closed");
    fill("program", "'\"' Space '$HOME' Space 'a\\' Space b", "-- sh 'an app' '$HOME' 'a b'");
    press("r", "Press 6 to watch the trace");
    wait_until("test -e ready");
    assert_null(strstr(press("6", "No kernel has been launched yet"), "NOISE"));
    write_file("go", "now");
    await("Busy now");
    await("Seen        1200");
    // It must reach the shell's child too, or the shell would be killed after a while.
    press("x", "Status      interrupted");
    assert_string_equal(text_at(clscope(0, "show last"), "runs.0.command.2"), "$HOME");
    press("Right", "Latest launch");
    press("Right", "clEnqueueNDRangeKernel");
    const char *whole = press("Right", "events after the first 10000");
    assert_contains(whole, "queue 1 │");
    assert_contains(whole, " thread ");
    assert_string_not_equal(span_shown(press("+ + End", "▸ 10000")).text, span_shown(whole).text);
    press("2 Enter", "[6 Trace]");
    press("5", "trace sh an app");
    press("Enter", "Trace 1: sh an app");
    quit("q");
}

// Both kernels use their work-group, which leaves nothing to search.
TEST(one_key_tunes_the_chosen_kernel_of_a_trace) {
    shell(0, "mkdir -p app");
    write_file("app/k.cl", "#define BODY (global uint *data) { data[get_local_id(0)] = 7; }\n"
                           "kernel void one BODY\nkernel void two BODY\n");
    shell(0, "cd app && clscope trace -- \"$CLSCOPE_TEST_BUILD/applied_program\" file 8");
    const char *second = text_at(clscope(0, "show last"), "runs.0.kernels.1.name");
    open_ui("clscope");
    press("6", "Trace 1");
    press("Right", "[Kernels]");
    press("End t", "Done: clscope tune --kernel");
    await(label_of("%s: Its local size stays", second).text);

    press("6 r", "Do: trace a program");
    choose("Do: trace");
    press("Enter", "Do: tune a program");
    fill("program", "true", "$ clscope tune");
    fill("vary", "N=1,2", "--vary N=1,2");
    choose("Do: tune");
    press("Enter", "$ clscope apply -- true");
    press("r", "Nothing was changed");
    quit("q");
}

RUN_TESTS(CASE(one_key_tunes_the_chosen_kernel_of_a_trace),
          CASE(trace_a_program_and_browse_its_timeline), CASE(a_click_on_a_tab_acts_as_its_key),
          CASE(a_refused_delete_keeps_the_mark_and_the_open_page),
          CASE(history_moves_past_its_window_and_finds_what_it_shows),
          CASE(each_workload_keeps_its_own_options), CASE(browse_and_search_device_info),
          CASE(profile_a_network_and_find_its_slowest_layer), CASE(tune_twice_and_compare),
          CASE(run_a_source_and_write_its_problem_file),
          CASE(a_users_broken_kernel_is_not_held_against_the_device),
          CASE(a_driver_crashes_and_one_hangs_in_mid_job),
          CASE(the_history_works_with_no_driver_and_in_ascii),
          CASE(the_terminal_is_restored_on_every_way_out))
