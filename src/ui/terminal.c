#include "ui/terminal.h"

#include "base/mem.h"

#include <curses.h>
#include <langinfo.h>
#include <signal.h>
#include <termios.h>
#include <unistd.h>

static SCREEN *screen;
static bool coloured;
static struct termios original;
static char leave_sequence[128];
static volatile sig_atomic_t must_end, interrupted;

static void on_signal(int number) {
    if (number == SIGINT)
        interrupted = 1;
    else
        must_end = 1;
}

// endwin() is not safe in a handler, so what it would send was prepared beforehand.
static void on_crash(int number) {
    tcsetattr(STDIN_FILENO, TCSANOW, &original);
    if (write(STDOUT_FILENO, leave_sequence, strlen(leave_sequence)) < 0)
        must_end = 1;
    raise(number);
}

static void prepare_for_crashes(void) {
    static const char *const CAPABILITIES[] = {"sgr0", "cnorm", "rmkx", "rmcup"};
    struct text leave = {0};
    for (size_t i = 0; i < COUNT_OF(CAPABILITIES); i++) {
        const char *sequence = tigetstr(CAPABILITIES[i]);
        text_add(&leave, sequence ? sequence : "");
    }
    TEXT_COPY(leave_sequence, text_get(&leave));
    text_free(&leave);
    static const int FATAL[] = {SIGSEGV, SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGQUIT};
    for (size_t i = 0; i < COUNT_OF(FATAL); i++)
        sigaction(FATAL[i],
                  &(struct sigaction){.sa_handler = on_crash, .sa_flags = (int)SA_RESETHAND}, NULL);
}

bool terminal_open(struct error *err) {
    // Before newterm, which would otherwise install handlers that exit.
    static const int ENDING[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(ENDING); i++)
        sigaction(ENDING[i], &(struct sigaction){.sa_handler = on_signal}, NULL);
    tcgetattr(STDIN_FILENO, &original);
    screen = newterm(NULL, stdout, stdin);
    if (!screen || !tigetstr("cup")) {
        terminal_close();
        return FAIL(
            err, ERROR_FAILED,
            "this terminal (TERM=%s) cannot show the UI; `clscope --help` lists the commands",
            getenv("TERM") ? getenv("TERM") : "");
    }
    prepare_for_crashes();
    cbreak();
    noecho();
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    set_escdelay(25);
    curs_set(0);
    const char *no_color = getenv("NO_COLOR");
    coloured = !(no_color && *no_color) && has_colors() && start_color() == OK &&
               use_default_colors() == OK;
    if (coloured) { // on the terminal's own background, light or dark
        init_pair(STYLE_GOOD, COLOR_GREEN, -1);
        init_pair(STYLE_WARN, COLOR_MAGENTA, -1);
        init_pair(STYLE_BAD, COLOR_RED, -1);
    }
    return true;
}

void terminal_close(void) {
    if (!screen)
        return;
    endwin();
    delscreen(screen);
    screen = NULL;
}

const struct glyphs *terminal_glyphs(void) {
    static const struct glyphs UNICODE = {"\u2588", "\u2500", "\u25b8"}, ASCII = {"#", "-", ">"};
    return text_equal(nl_langinfo(CODESET), "UTF-8") ? &UNICODE : &ASCII;
}

bool terminal_must_end(void) {
    return must_end;
}

size_t terminal_rows(void) {
    return (size_t)MAX(LINES, 1);
}

size_t terminal_columns(void) {
    return (size_t)MAX(COLS, 1);
}

int terminal_key(void) {
    if (interrupted) {
        interrupted = 0;
        return '\003';
    }
    const int key = getch();
    return key == ERR ? TERMINAL_NO_KEY : key;
}

void terminal_begin_frame(bool from_scratch) {
    erase();
    if (from_scratch)
        clearok(stdscr, TRUE);
}

size_t terminal_put(size_t row, size_t column, const char *text, enum style style, bool reversed) {
    if (row >= terminal_rows() || column >= terminal_columns())
        return column;
    attr_t attributes = style == STYLE_HEADING ? A_BOLD : style == STYLE_DIM ? A_DIM : A_NORMAL;
    if (coloured && style >= STYLE_GOOD)
        attributes |= (attr_t)COLOR_PAIR(style);
    attrset((int)(attributes | (reversed ? A_REVERSE : A_NORMAL)));
    mvaddnstr((int)row, (int)column, text, (int)page_fit(text, terminal_columns() - column));
    return column + page_columns(text);
}

void terminal_end_frame(void) {
    refresh();
}
