// Tagging, deleting and exporting a run: the questions, and the commands that follow.
#include "formats/results.h"
#include "ui/view.h"

#include <unistd.h>

static struct label id_of(const struct ui *ui) {
    return label_of("%lld", (long long)ui->asked_run);
}

static void report(struct ui *ui, struct errand *errand) {
    char *spelled = errand_spell(errand->words);
    ui->message = errand->relay.error.kind ? label_of("Failed: %.150s", errand->relay.error.message)
                                           : label_of("Done: %.150s", spelled);
    free(spelled);
    history_load(ui);
}

static void send(struct ui *ui, json_t *words) {
    struct errand *errand = &ui->errands[ERRAND_CHANGE];
    if (errand_is_busy(errand)) {
        ui->message = label_of("Not done: the change before it still waits for the database.");
        json_decref(words);
        return;
    }
    ui->message = label_of("Working...");
    errand_send(ui, errand, words, report);
    if (errand->done)
        report(ui, errand);
}

static void tag(struct ui *ui, const char *name) {
    if (!*name)
        return;
    json_t *words = errand_words(ui, "tag");
    errand_add(words, id_of(ui).text, *name == '-' ? "--" : name, *name == '-' ? name : NULL, NULL);
    send(ui, words);
}

void history_ask_tag(struct ui *ui, int64_t id) {
    ui->asked_run = id;
    prompt_open(
        ui, (struct prompt){.question = label_of("Tag run %s as:", id_of(ui).text), .accept = tag},
        "");
}

static void forget(struct ui *ui, const char *answer) {
    (void)answer;
    json_t *words = errand_words(ui, "forget");
    errand_add(words, id_of(ui).text, NULL);
    send(ui, words);
    if (ui->marked_runs[0] == ui->asked_run || ui->marked_runs[1] == ui->asked_run)
        ui_toggle_mark(ui->marked_runs, ui->asked_run);
    // The other tabs must not go on showing it, and the choice stays in its row.
    if (field_int(stored_record(ui, false), "id") == ui->asked_run)
        errand_release(&ui->errands[ERRAND_PROFILE]);
    if (field_int(stored_record(ui, true), "id") == ui->asked_run)
        errand_release(&ui->errands[ERRAND_TUNING]);
    FOR_EACH_ITEM (run, json_object_get(ui->runs, "runs"))
        ui->wanted_row = field_int(run, "id") == ui->asked_run ? (int64_t)run_at : ui->wanted_row;
}

void history_ask_delete(struct ui *ui, const json_t *run) {
    ui->asked_run = field_int(run, "id");
    prompt_open(ui,
                (struct prompt){.question = label_of("Delete run %.20s, %.45s?", id_of(ui).text,
                                                     report_what_of(run).text),
                                .kind = PROMPT_YES_OR_NO,
                                .accept = forget},
                "");
}

static void write_export(struct ui *ui, const char *answer) {
    (void)answer;
    json_t *words = errand_words(ui, "export");
    errand_add(words, id_of(ui).text, "--format", ui->export_format.text, "-o", ui->export_path,
               NULL);
    send(ui, words);
}

static void take_path(struct ui *ui, const char *path) {
    TEXT_COPY(ui->export_path, path);
    if (access(path, F_OK) == 0)
        prompt_open(ui,
                    (struct prompt){.question = {"That file exists. Replace it?"},
                                    .kind = PROMPT_YES_OR_NO,
                                    .accept = write_export},
                    "");
    else if (*path)
        write_export(ui, "");
}

static void take_format(struct ui *ui, const char *format) {
    if (!text_has_word(RESULTS_FORMATS, format)) {
        ui->message = label_of("The formats are: %s", RESULTS_FORMATS);
        return;
    }
    TEXT_COPY(ui->export_format.text, format);
    const char *ending = strstr(format, "csv")          ? "csv"
                         : text_equal(format, "header") ? "h"
                                                        : "json";
    prompt_open(
        ui, (struct prompt){.question = {"To the file:"}, .kind = PROMPT_PATH, .accept = take_path},
        label_of("run-%s.%s", id_of(ui).text, ending).text);
}

void history_ask_export(struct ui *ui, int64_t id) {
    ui->asked_run = id;
    if (id > 0)
        prompt_open(ui,
                    (struct prompt){.question = label_of("Export run %s as:", id_of(ui).text),
                                    .choices = RESULTS_FORMATS,
                                    .accept = take_format},
                    ui->export_format.text);
}
