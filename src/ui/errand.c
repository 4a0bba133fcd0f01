#include "ui/errand.h"

#include "base/clock.h"
#include "base/mem.h"
#include "ui/terminal.h"
#include "ui/view.h"

#include <stdarg.h>

static double step_started;

// A query that has already taken a while gives way to a key.
static bool is_needed(void) {
    return clock_now() > step_started + 0.015 && terminal_has_input();
}

void errand_add(json_t *words, ...) {
    va_list args;
    va_start(args, words);
    for (const char *word; (word = va_arg(args, const char *));)
        json_array_append_new(words, json_string_nocheck(word));
    va_end(args);
}

json_t *errand_words(const struct ui *ui, const char *command) {
    const struct request *base = ui->base;
    json_t *words = json_pack("[s]", command);
    struct option icd;
    if (base->db)
        errand_add(words, "--db", base->db, NULL);
    if (!command_find_option("icd", 0, &icd) || !command_takes(command_find(command), &icd))
        return words;
    FOR_EACH_ITEM (library, base->icds)
        errand_add(words, "--icd", json_string_value(library), NULL);
    if (base->timeout > 0)
        errand_add(words, "--timeout", label_of("%gs", base->timeout).text, NULL);
    return words;
}

char *errand_spell(const json_t *words) {
    static const char PLAIN[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./=:,+@%";
    struct text text = {0};
    text_add(&text, "clscope");
    FOR_EACH_ITEM (item, words) {
        const char *word = json_string_value(item),
                   *quote = !*word || word[strspn(word, PLAIN)] ? "'" : "";
        text_addf(&text, " %s", quote);
        for (; *word; word++)
            text_addf(&text, *word == '\'' ? "%c\\''" : "%c", *word);
        text_add(&text, quote);
    }
    return text_take(&text);
}

void errand_release(struct errand *errand) {
    job_free(errand->job);
    invocation_release(&errand->invocation);
    json_decref(errand->words);
    json_decref(errand->notes);
    *errand = (struct errand){0};
}

bool errand_prepare(struct errand *errand, json_t *words) {
    errand_release(errand);
    errand->words = words;
    errand->notes = json_array();
    const char **argv = mem_alloc(json_array_size(words) + 1, sizeof *argv);
    FOR_EACH_ITEM (word, words)
        argv[word_at + 1] = json_string_value(word);
    errand->done = !invocation_parse(&errand->invocation, (int)json_array_size(words) + 1, argv,
                                     &errand->error);
    free(argv);
    return !errand->done;
}

void errand_start(const struct ui *ui, struct errand *errand) {
    struct request *request = &errand->invocation.request;
    // A driver that hung while listing would otherwise hold up every job by a whole deadline.
    const bool judges_drivers = errand->invocation.command->job == &JOB_DOCTOR;
    request->bad_platforms = judges_drivers ? NULL : ui->bad_platforms;
    request->is_needed = is_needed;
    errand->job = job_start(errand->invocation.command->job, request);
}

void errand_send(const struct ui *ui, struct errand *errand, json_t *words,
                 void (*when_done)(struct ui *, struct errand *)) {
    if (errand_prepare(errand, words))
        errand_start(ui, errand);
    errand->when_done = when_done;
}

bool errand_is_busy(const struct errand *errand) {
    return errand->job && !errand->done;
}

bool errand_step(struct ui *ui, struct errand *errand) {
    if (!errand_is_busy(errand))
        return false;
    step_started = clock_now();
    errand->done = job_step(errand->job);
    if (json_array_size(errand->notes) < ERRAND_MOST_NOTES)
        json_array_extend(errand->notes, errand->job->notes);
    json_array_clear(errand->job->notes);
    if (!errand->done)
        return false;
    errand->error = errand->job->error;
    if (errand->when_done)
        errand->when_done(ui, errand);
    return true;
}

json_t *errand_member(const struct errand *errand, const char *key) {
    return errand->done && errand->job ? json_object_get(errand->job->result, key) : NULL;
}

bool errand_is_ready(const struct errand *errand, struct page *page) {
    if (errand_is_busy(errand))
        page_line(page, STYLE_DIM, "%s...",
                  *errand->job->progress.title.text ? errand->job->progress.title.text : "Reading");
    if (errand->error.kind)
        page_wrap(page, STYLE_BAD, "Failed: ", "%s.", errand->error.message);
    FOR_EACH_ITEM (note, errand->done ? errand->notes : NULL)
        page_wrap(page, STYLE_WARN, "Note: ", "%s", json_string_value(note));
    return errand->done && !errand->error.kind;
}
