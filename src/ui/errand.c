#include "ui/errand.h"

#include "base/mem.h"

#include "ui/view.h"

#include <stdarg.h>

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
    const struct job_kind *kind = errand->kind;
    const bool only_reads = kind == &JOB_HISTORY || kind == &JOB_SHOW || kind == &JOB_COMPARE;
    relay_release(&errand->relay, only_reads);
    json_decref(errand->words);
    *errand = (struct errand){0};
}

bool errand_prepare(struct errand *errand, json_t *words, errand_listener *when_done) {
    errand_release(errand);
    *errand = (struct errand){.words = words, .when_done = when_done};
    const char **argv = mem_alloc(json_array_size(words) + 1, sizeof *argv);
    FOR_EACH_ITEM (word, words)
        argv[word_at + 1] = json_string_value(word);
    struct invocation invocation;
    errand->done =
        !invocation_parse(&invocation, (int)json_array_size(words) + 1, argv, &errand->relay.error);
    errand->kind = invocation.command->job;
    invocation_release(&invocation);
    free(argv);
    return !errand->done;
}

void errand_start(const struct ui *ui, struct errand *errand) {
    // A driver that hung while listing would otherwise hold up every job by a whole deadline.
    relay_start(&errand->relay, errand->words,
                errand->kind == &JOB_DOCTOR ? NULL : ui->bad_platforms);
    errand->started = errand->eager = true;
}

void errand_send(const struct ui *ui, struct errand *errand, json_t *words,
                 errand_listener *when_done) {
    if (errand_prepare(errand, words, when_done))
        errand_start(ui, errand);
}

bool errand_is_busy(const struct errand *errand) {
    return errand->started && !errand->done;
}

bool errand_was_cancelled(const struct errand *errand) {
    return errand->done && (!errand->started || errand->relay.status == JOB_INTERRUPTED);
}

bool errand_step(struct ui *ui, struct errand *errand) {
    if (!errand_is_busy(errand))
        return false;
    errand->eager = relay_step(&errand->relay);
    errand->done = errand->relay.done;
    if (!errand->done)
        return false;
    if (errand->when_done)
        errand->when_done(ui, errand);
    return true;
}

json_t *errand_member(const struct errand *errand, const char *key) {
    return errand->done ? json_object_get(errand->relay.result, key) : NULL;
}

bool errand_is_ready(const struct errand *errand, struct page *page) {
    const struct relay *relay = &errand->relay;
    if (errand_is_busy(errand))
        page_line(page, STYLE_DIM, "%s...",
                  *relay->progress.title.text ? relay->progress.title.text : "Reading");
    if (relay->error.kind)
        page_wrap(page, STYLE_BAD, "Failed: ", "%s.", relay->error.message);
    FOR_EACH_ITEM (note, errand->done ? relay->notes : NULL)
        page_wrap(page, STYLE_WARN, "Note: ", "%s", json_string_value(note));
    return errand->done && !relay->error.kind;
}
