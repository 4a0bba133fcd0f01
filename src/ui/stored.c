// The run in the Profile tab, and the tuning in the Tuning tab.
#include "tune/digest.h"
#include "ui/view.h"

#include <math.h>

static size_t slot_of(bool tuning) {
    return tuning ? ERRAND_TUNING : ERRAND_PROFILE;
}

static void load_newest(struct ui *ui, struct errand *errand) {
    const int64_t id = field_int(json_array_get(errand_member(errand, "runs"), 0), "id");
    if (id)
        stored_load(ui, errand == &ui->errands[ERRAND_TUNING], id);
}

void stored_load(struct ui *ui, bool tuning, int64_t id) {
    json_t *words = errand_words(ui, id ? "show" : "history");
    if (id)
        errand_add(words, label_of("%lld", (long long)id).text, NULL);
    else
        errand_add(words, "--kind", tuning ? "tune" : "run", "--limit", "1", NULL);
    errand_send(ui, &ui->errands[slot_of(tuning)], words, id ? NULL : load_newest);
    ui_rewind(ui, tuning ? TAB_TUNING : TAB_PROFILE);
    if (!tuning) {
        ui->window = (struct window){0};
        ui->fresh_run = 0;
    }
}

void stored_open(struct ui *ui, const json_t *run) {
    const bool tuning = field_is(run, "kind", "tune");
    if (!field_int(run, "id")) {
        ui->message = label_of("That was not stored, so there is no more to show.");
        return;
    }
    ui->follows_tuning &= !tuning;
    stored_load(ui, tuning, field_int(run, "id"));
    ui_jump(ui, tuning ? &VIEW_PROGRESS : &VIEW_SUMMARY);
}

const json_t *stored_live(const struct ui *ui) {
    const struct errand *work = queue_current(ui);
    return ui->follows_tuning && work && work->started ? work->relay.live : NULL;
}

const json_t *stored_record(const struct ui *ui, bool tuning) {
    return tuning && stored_live(ui)
               ? stored_live(ui)
               : json_array_get(errand_member(&ui->errands[slot_of(tuning)], "runs"), 0);
}

// A tuning under way has only its trials, and its best so far stands in for a winner.
static void sum_up(struct run *run) {
    const json_t *trials = json_object_get(run->more, "trials");
    json_t *steps = digest_convergence(trials);
    const json_t *best = json_array_get(
        trials, field_size(json_array_get(steps, json_array_size(steps) - 1), "trial") - 1);
    json_decref(run->params);
    run->params = json_incref(json_object_get(best, "params"));
    run->median_ms = field_real(best, "median_ms");
    run->status = STATUS_OK;
    digest_trials(run->more, trials, run->params);
    json_decref(steps);
}

bool stored_get(struct ui *ui, bool tuning, struct page *page, struct run *run) {
    const json_t *record = stored_record(ui, tuning);
    if (!record) {
        if (errand_is_ready(&ui->errands[slot_of(tuning)], page))
            page_wrap(page, STYLE_PLAIN, "",
                      "There is no %s yet. Press 2 to %s something; it then shows here.",
                      tuning ? "tuning" : "run", tuning ? "tune" : "run");
        return false;
    }
    run_from_json(run, record);
    if (record == stored_live(ui))
        sum_up(run);
    return true;
}
