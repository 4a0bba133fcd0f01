// The real program in a real terminal, by tmux.
#include "support.h"

#include "base/clock.h"

#include <unistd.h>

#define TMUX "tmux -u -S tmux.socket -f /dev/null "

static const char *await(const char *text) {
    for (const double until = clock_now() + 120;; usleep(100000)) {
        const char *screen = shell(0, TMUX "capture-pane -p");
        if (strstr(screen, text))
            return screen;
        if (clock_now() > until)
            fail_msg("'%s' never came on the screen:\n%s", text, screen);
    }
}

static const char *press(const char *keys, const char *until) {
    shell(0, TMUX "send-keys %s", keys);
    return await(until);
}

static void open_ui(const char *variables) {
    shell(-1, TMUX "kill-server; rm -f tmux.socket");
    shell(0,
          TMUX "new-session -d -x 80 -y 24 '%s clscope; echo ended with $?; stty -a | grep -o \" "
               "echo \"; sleep 100'",
          variables);
}

static void quit(const char *keys) {
    assert_null(strstr(press(keys, " echo"), "Devices"));
    await("ended with 0");
    assert_int_equal(count_workers(), 0);
    shell(0, TMUX "kill-server");
}

TEST(browse_run_and_read_the_profile) {
    open_ui("");
    assert_contains(await("Score"), "is the default");
    press("Enter", "CL_PLATFORM_NAME");
    assert_null(
        strstr(press("/ compute_un Enter", "CL_DEVICE_MAX_COMPUTE_UNITS"), "CL_PLATFORM_NAME"));
    press("Escape", "Score");
    press("r", "clscope run su3");
    assert_contains(press("End Up Enter", "Done."), "su3 24^4 fp32");
    press("3", "Started UTC");
    assert_contains(press("Enter", "Kernel"), "Verified");
    press("?", "Go to the history");
    shell(0, TMUX "resize-window -x 2 -y 2; sleep 0.3; " TMUX "resize-window -x 100 -y 30");
    await("Draw the screen again");
    quit("q");
}

TEST(a_tuning_shows_progress_and_can_be_cancelled) {
    open_ui("LC_ALL=C NO_COLOR=1");
    await("> ");
    press("t", "clscope tune su3");
    press("End Up Enter", "trials, best");
    press("q", "Press q again");
    assert_contains(press("c", "Cancelled"), "interrupted");
    press("3", "interrupted");
    quit("q");
}

TEST(a_hanging_driver_never_blocks_the_keys) {
    add_faulty_driver("bad", "hang:build");
    open_ui("");
    await("Score");
    press("r Down Down Enter", "fp32: build");
    press("3", "Nothing is stored yet");
    quit("q q");
}

RUN_TESTS(CASE(browse_run_and_read_the_profile), CASE(a_tuning_shows_progress_and_can_be_cancelled),
          CASE(a_hanging_driver_never_blocks_the_keys))
