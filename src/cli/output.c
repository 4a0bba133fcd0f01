#include "cli/output.h"

#include "base/mem.h"

#include <sys/ioctl.h>
#include <unistd.h>

size_t output_width(FILE *stream) {
    struct winsize size;
    // In a pipe nothing is cut or wrapped, so that grep sees whole lines.
    return ioctl(fileno(stream), TIOCGWINSZ, &size) != 0 ? 100000 : size.ws_col ? size.ws_col : 80;
}

struct page output_start_page(FILE *stream) {
    return (struct page){.width = output_width(stream),
                         .glyphs = glyphs_choose(isatty(fileno(stream)))};
}

void output_page(FILE *stream, struct page *page) {
    static const char *const CODES[] = {[STYLE_HEADING] = "1",
                                        [STYLE_DIM] = "2",
                                        [STYLE_GOOD] = "32",
                                        [STYLE_WARN] = "33",
                                        [STYLE_BAD] = "31"};
    const char *no_color = getenv("NO_COLOR"), *terminal = getenv("TERM");
    const bool styled = isatty(fileno(stream)) && !(no_color && *no_color) && terminal &&
                        !text_equal(terminal, "dumb");
    while (page->count && !*page->lines[page->count - 1].text)
        free(page->lines[--page->count].text);
    for (const struct line *line = page->lines; line < page->lines + page->count; line++)
        if (styled && CODES[line->style])
            fprintf(stream, "\033[%sm%s\033[m\n", CODES[line->style], line->text);
        else
            fprintf(stream, "%s\n", line->text);
    page_release(page);
}

void output_message(const char *message) {
    struct text safe = {0};
    text_add_printable(&safe, message, false);
    fprintf(stderr, "clscope: %s\n", text_get(&safe));
    text_free(&safe);
}
