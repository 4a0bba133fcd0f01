// Work on devices, one command at a time, so that none disturbs another's timing.
#include "base/mem.h"
#include "ui/view.h"

struct errand *queue_current(const struct ui *ui) {
    for (size_t i = 0; i < ui->queue_length; i++)
        if (!ui->queue[i]->done)
            return ui->queue[i];
    return NULL;
}

static void drop(struct ui *ui, size_t index) {
    errand_release(ui->queue[index]);
    free(ui->queue[index]);
    memmove(ui->queue + index, ui->queue + index + 1,
            (--ui->queue_length - index) * sizeof(struct errand *));
}

// The id of the entry's latest tuning, or run; 0 if none is stored.
static int64_t newest_of(const struct errand *entry, bool tuning) {
    int64_t newest = 0;
    FOR_EACH_ITEM (run, json_object_get(entry->relay.result, "runs"))
        if (field_is(run, "kind", "tune") == tuning)
            newest = field_int(run, "id");
    return newest;
}

static void follow_tuning(struct ui *ui, const struct errand *entry) {
    const int64_t id = newest_of(entry, true);
    if (id && ui->follows_tuning)
        stored_load(ui, true, id);
}

// The other tabs move on to what the job made.
static void when_done(struct ui *ui, struct errand *entry) {
    const int64_t run = newest_of(entry, false);
    if (run && (ui->view->tab != TAB_PROFILE || !stored_record(ui, false)))
        stored_load(ui, false, run);
    else if (run)
        ui->fresh_run = run;
    follow_tuning(ui, entry);
    if (ui->view != &VIEW_QUEUE && ui->view != &VIEW_DOCTOR)
        ui->message = label_of("The job %s. The queue, under 2, has its results.",
                               errand_was_cancelled(entry) ? "was cancelled"
                               : entry->relay.status       ? "ended with failures"
                                                           : "is done");
    devices_load(ui);
    history_load(ui);
}

bool queue_add(struct ui *ui, json_t *words) {
    if (ui->queue_length == QUEUE_MOST && ui->queue[0]->done)
        drop(ui, 0);
    if (ui->queue_length == QUEUE_MOST) {
        ui->message = label_of("The queue holds at most %d commands.", QUEUE_MOST);
        json_decref(words);
        return false;
    }
    struct errand *entry = ui->queue[ui->queue_length++] = mem_alloc(1, sizeof *entry);
    if (!errand_prepare(entry, words, when_done)) {
        TEXT_COPY(ui->message.text, entry->relay.error.message);
        drop(ui, ui->queue_length - 1);
        return false;
    }

    *ui_place(ui, &VIEW_QUEUE) = (struct place){.chosen = -1};
    return true;
}

bool queue_step(struct ui *ui) {
    struct errand *entry = queue_current(ui);
    if (entry && !entry->started)
        errand_start(ui, entry);
    const bool was_tuning = entry && entry->relay.live, ended = entry && errand_step(ui, entry);
    if (was_tuning && !ended && !entry->relay.live) // the job goes on past it
        follow_tuning(ui, entry);
    if (entry && entry->relay.live && !was_tuning && !ui->follows_tuning &&
        ui->view->tab != TAB_TUNING) {
        ui->follows_tuning = true;
        ui_rewind(ui, TAB_TUNING);
    }
    return ended;
}

void queue_cancel(struct ui *ui, struct errand *entry) {
    if (entry && entry->started)
        relay_cancel(&entry->relay);
    else if (entry)
        entry->done = true;
    ui->stale = true;
}

void queue_release(struct ui *ui) {
    while (ui->queue_length)
        drop(ui, ui->queue_length - 1);
}
