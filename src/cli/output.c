#include "cli/output.h"

#include "base/mem.h"
#include "model/params.h"
#include "model/status.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

size_t output_width(FILE *stream) {
    struct winsize size;
    // In a pipe nothing is cut or wrapped, so that grep sees whole lines.
    return ioctl(fileno(stream), TIOCGWINSZ, &size) != 0 ? 100000 : size.ws_col ? size.ws_col : 80;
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

void output_message(const char *lead, const char *message) {
    struct text safe = {0};
    text_add_printable(&safe, message, false);
    fprintf(stderr, "clscope: %s%s\n", lead, text_get(&safe));
    text_free(&safe);
}

void output_json(FILE *stream, const json_t *result) {
    // ASCII, because a terminal obeys some control characters that JSON allows.
    json_dumpf(result, stream, JSON_INDENT(2) | JSON_ENSURE_ASCII);
    fputc('\n', stream);
}

static void write_cell(FILE *stream, const json_t *value) {
    struct text raw = {0}, cell = {0};
    if (value && !json_is_null(value))
        field_describe(&raw, value);
    // A spreadsheet would run such a cell as a formula.
    if (raw.length && !json_is_number(value) && strchr("=+-@\t", *raw.data))
        text_add(&cell, "'");
    text_add_printable(&cell, text_get(&raw), true);
    const bool quoted = strpbrk(text_get(&cell), ",;\"\n") != NULL;
    fputs(quoted ? "\"" : "", stream);
    for (const char *at = text_get(&cell); *at; at++)
        fprintf(stream, *at == '"' ? "%c\"" : "%c", *at);
    fputs(quoted ? "\"" : "", stream);
    text_free(&raw);
    text_free(&cell);
}

// With no row, the headings.
static void write_row(FILE *stream, const char *columns, const json_t *row) {
    char *names = mem_strdup(columns), *rest = names;
    for (char *name; (name = strsep(&rest, " ")); fputc(rest ? ',' : '\n', stream)) {
        const json_t *value = row;
        if (!row)
            fputs(name, stream);
        for (const char *key; row && (key = strsep(&name, "."));)
            value = json_object_get(value, key);
        write_cell(stream, value);
    }
    free(names);
}

void output_csv(FILE *stream, const struct csv_form *form, const json_t *result) {
    const char *inner = strchr(form->rows, '.');
    write_row(stream, form->columns, NULL);
    FOR_EACH_ITEM (
        row,
        json_object_get(result, label_of("%.*s", (int)strcspn(form->rows, "."), form->rows).text)) {
        if (!inner)
            write_row(stream, form->columns, row);
        FOR_EACH_ITEM (part, inner ? json_object_get(row, inner + 1) : NULL)
            write_row(stream, form->columns, part);
    }
}

static bool make_header(const json_t *runs, struct text *header, struct error *err) {
    const json_t *run = json_array_get(runs, 0), *params = json_object_get(run, "params");
    if (json_array_size(runs) != 1 || status_of(run) != STATUS_OK || !json_object_size(params))
        return FAIL(err, ERROR_USAGE, "a header needs exactly one good run that has parameters");
    FOR_EACH_KEY (name, params)
        if (!text_is_identifier(name) || !params_value_is_safe(field_text(params, name)))
            return FAIL(err, ERROR_USAGE, "the parameter '%s' cannot stand in a header", name);
    text_addf(header, "/* The parameters of clscope run %lld. */\n",
              (long long)field_int(run, "id"));
    params_add_header(header, params);
    return true;
}

bool output_export(const struct invocation *invocation, const json_t *result, struct error *err) {
    const char *format = invocation->format ? invocation->format : invocation->csv ? "csv" : "json";
    struct text header = {0};
    if (text_equal(format, "header") && !make_header(json_object_get(result, "runs"), &header, err))
        return false;
    FILE *stream = invocation->output ? fopen(invocation->output, "we") : stdout;
    if (stream && text_equal(format, "json"))
        output_json(stream, result);
    else if (stream && text_equal(format, "csv"))
        output_csv(stream, &invocation->command->csv, result);
    else if (stream)
        fputs(header.data, stream);
    text_free(&header);
    if (!stream || (invocation->output && (ferror(stream) | fclose(stream)) != 0))
        return FAIL(err, ERROR_FAILED, "cannot write %s: %s", invocation->output, strerror(errno));
    return true;
}
