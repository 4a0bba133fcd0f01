// Dashboards, the history's groups, the form's values, and batch output in a narrow terminal.
#include "terminal.h"

#include "report/page.h"

// The escape sequence that stands right before the text, on the line that holds `line`.
static const char *colour_of(const char *line, const char *text) {
    return shell(
        0, TMUX "capture-pane -e -p | grep -a '%s' | grep -aoE '38;5;[0-9]+m +%s' | cut -dm -f1",
        line, text);
}

TEST(a_large_terminal_shows_a_run_on_one_screen) {
    clscope(0, "run peak --figure fp32 --samples 1");
    clscope(0, "run peak --figure copy --samples 1");
    clscope(0, "run net --shape 1x16 --samples 9");
    open_sized_ui("TERM=tmux-256color clscope", 160, 48);
    const char *screen = press("3", "─ Timeline ─");
    static const char *const PARTS[] = {"─ Result ─", "─ Findings ─", "─ Sensors ─", "─ Kernels ─",
                                        "pos/s",      "Verified",     "(layers)",    "(transfers)"};
    for (size_t i = 0; i < COUNT_OF(PARTS); i++)
        assert_contains(screen, PARTS[i]);
    assert_null(strstr(screen, "…"));
    const char *in_table = colour_of("heads .*%", "heads");
    assert_contains(in_table, "38;5;");
    assert_contains(colour_of("heads.*│", "heads"), in_table);
    assert_string_not_equal(colour_of("dense .*%", "dense"), in_table);
    shell(0, TMUX "resize-window -x 80 -y 24");
    wait_for(!strstr(await("Run 3"), "─ Result ─"));
    quit("q");
}

TEST(a_dashboard_is_ascii_where_the_locale_is) {
    shell(0, "clscope trace -- \"$CLSCOPE_TEST_BUILD/../ripple\" 16");
    open_sized_ui("LC_ALL=C clscope", 160, 48);
    const char *screen = press("6", "- Timeline -");
    assert_contains(screen, "of wall time");
    assert_contains(screen, "clBuildProgram");
    assert_contains(screen, "\n> |   ripple");
    for (; *screen; screen++)
        assert_true((uint8_t)*screen < 0x80);
    quit("q");
}

TEST(the_history_groups_by_problem_and_by_device) {
    store_times("here", "'device': {'name': 'Near CPU'}", "10 20 40");
    store_times("far", "'device': {'id': 'f00d', 'name': 'Far GPU', 'model': 'Far GPU'}", "1");
    shell(0, "rm vendors/*");
    open_ui("clscope");
    press("5", "4 runs");
    assert_contains(press("Right", "Speed by run"), "█▃▁");
    choose("█▃▁");
    press("Enter", "3 runs of ");
    press("Escape", "4 runs");
    press("Left", "Latest run");
    choose("Far GPU");
    press("Enter", "1 run on Far GPU");
    quit("q");
}

TEST(the_older_mark_is_a) {
    store_times("later", "'started': '2026-03-01T00:00:00Z'", "10");
    store_times("earlier", "'started': '2026-02-01T00:00:00Z'", "20");
    open_ui("clscope");
    press("5", "2 runs");
    press("m j m c", "Run 1 (B) against run 2 (A)");
    quit("q");
}

TEST(one_key_runs_a_stored_run_again) {
    clscope(0, "run su3 --size 3 --precision fp64 --samples 1 --params VARIANT=row");
    open_ui("clscope");
    press("5", "given");
    press("r", "Done: clscope run --again 1");
    const json_t *runs = at(clscope(0, "show 1,2"), "runs");
    assert_true(json_equal(at(runs, "0.problem"), at(runs, "1.problem")));
    assert_true(json_equal(at(runs, "0.params"), at(runs, "1.params")));
    quit("q");
}

TEST(one_key_measures_two_marked_runs_live) {
    clscope(0, "run su3 --size 8 --samples 1 --params VARIANT=cpu");
    clscope(0, "run su3 --size 8 --samples 1 --params VARIANT=element");
    open_ui("clscope");
    press("5", "2 runs");
    press("m j m c", "Run 2 (B) against run 1 (A)");
    assert_contains(press("r", "Done: clscope compare 1 2 --live"), "turns in");
    quit("q");
    const json_t *runs = at(clscope(0, "show 1,2,3,4"), "runs");
    assert_true(json_equal(at(runs, "0.params"), at(runs, "2.params")));
    assert_true(json_equal(at(runs, "1.params"), at(runs, "3.params")));
}

TEST(a_check_shows_its_faults_and_takes_no_room_from_names) {
    write_file("neighbours.cl", "kernel void neighbours(global int *y, int m, int n) {\n"
                                "    y[get_global_id(0) + m - 8] = n;\n}\n");
    clscope(0, "run neighbours.cl --global 8 --set m=8 --set n=1 --samples 1");
    clscope(3, "check neighbours.cl --global 8 --set m=9 --set n=1");
    open_ui("clscope");
    press("5", "check neighbours m=9 n=1");
    press("Enter", "neighbours.cl:2: work-item 7 writes past the end");
    quit("q");
    assert_contains(shell(0, "clscope history --by problem"), "neighbours m=8 n=1  ");
}

TEST(a_large_terminal_has_charts_of_launches_and_builds) {
    shell(0,
          "echo 'kernel void k(global int *x) { int a[3 - N]; x[get_global_id(0)] = 1; }' > k.cl");
    clscope(0, "tune k.cl --global 64 --local 1 --vary N=1,2,4 --strategy full --samples 1");
    clscope(0, "run reduce --size 1Ki --samples 3");
    open_sized_ui("clscope", 160, 48);
    press("3", "─ Result ─");
    const char *screen = press("Right", "─ Each launch ─");
    assert_contains(screen, "─ Resources ─");
    assert_contains(screen, "● reduce_finish");
    assert_contains(press("Left Left", "─ What was built ─"), "VARIANT = ");
    press("4", "best so far");
    screen = press("Left", "─ Each trial's build ─");
    assert_contains(screen, "■■x");
    assert_contains(screen, "1 build_failed, as trial 3");
    quit("q");
}

TEST(one_key_exports_a_report) {
    store_times("mine", "'started': '2026-03-01T00:00:00Z'", "10");
    open_ui("clscope");
    press("5", "1 run");
    press("e C-u h t m l Enter", "run-1.html");
    press("Enter", "Done");
    quit("q");
    assert_contains(shell(0, "cat run-1.html"), "</html>");
}

TEST(the_form_shows_defaults_and_common_options_first) {
    open_ui("clscope");
    await("Score");
    const char *screen = press("t", "$ clscope tune");
    assert_contains(screen, "precision       fp32\n");
    assert_contains(screen, "budget          30s\n");
    fill("budget", "5s", "budget        = 5s\n");
    quit("q");
}

TEST(batch_output_fits_a_narrow_terminal) {
    clscope(0, "run net --shape 1x16 --samples 3");
    clscope(0, "tune su3 --size 3 --trials 3 --samples 1");
    shell(0, TMUX "new-session -d -x 50 -y 900 'clscope show all; clscope history; clscope devices;"
                  " clscope compare 1 1; echo the end; sleep 100'");
    await("the end");
    // This joins the lines that the terminal had to break.
    char *screen = mem_strdup(shell(0, TMUX "capture-pane -p -J"));
    char *rest = screen;
    for (char *line = strsep(&rest, "\n"); line; line = strsep(&rest, "\n"))
        if (page_columns(line) > 50)
            fail_msg("too wide: %s", line);
    free(screen);
    shell(0, TMUX "kill-server");
}

RUN_TESTS(CASE(a_large_terminal_shows_a_run_on_one_screen),
          CASE(a_dashboard_is_ascii_where_the_locale_is),
          CASE(the_history_groups_by_problem_and_by_device), CASE(the_older_mark_is_a),
          CASE(one_key_runs_a_stored_run_again), CASE(one_key_measures_two_marked_runs_live),
          CASE(a_check_shows_its_faults_and_takes_no_room_from_names),
          CASE(a_large_terminal_has_charts_of_launches_and_builds), CASE(one_key_exports_a_report),
          CASE(the_form_shows_defaults_and_common_options_first),
          CASE(batch_output_fits_a_narrow_terminal))
