// The UI's state, and what a view is. Each tab has several views, which users see as its pages.
#pragma once

#include "report/report.h"
#include "ui/errand.h"
#include "ui/keys.h"
#include "ui/prompt.h"

enum tab { TAB_DEVICES, TAB_RUN, TAB_PROFILE, TAB_TUNING, TAB_HISTORY, TAB_COUNT };

struct view {
    enum tab tab; // TAB_COUNT for none
    const char *name;
    const enum action *actions; // its own, in the footer's order; ends with ACTION_NONE
    void (*render)(struct ui *ui, struct page *page);
    // Optional: more about the chosen line. It stands beside the page where there is room, and
    // otherwise below it, in at most `aside_rows`.
    void (*aside)(struct ui *ui, struct page *page, int64_t chosen);
    size_t aside_rows;
    bool (*act)(struct ui *ui, enum action action,
                int64_t chosen);             // optional; false leaves it to the frame
    void (*enter)(struct ui *ui);            // optional
    struct label (*position)(struct ui *ui); // optional, where the page is a part of a longer list
    bool ticks;                              // its page changes as a job goes on
    bool shows_choice;                       // its page changes with the choice
};
#define ACTIONS(...) ((const enum action[]){__VA_ARGS__, ACTION_NONE})

extern const struct view VIEW_DEVICES, VIEW_PROPERTIES, VIEW_TWO_DEVICES, VIEW_DOCTOR, VIEW_FORM,
    VIEW_QUEUE, VIEW_SUMMARY, VIEW_KERNELS, VIEW_LAYERS, VIEW_TIMELINE, VIEW_SAMPLES, VIEW_ROOFLINE,
    VIEW_BUILD, VIEW_PROGRESS, VIEW_TRIALS, VIEW_EFFECTS, VIEW_FAILURES, VIEW_RUNS, VIEW_TREND,
    VIEW_COMPARISON, VIEW_HELP;
enum { VIEW_COUNT = 21 };
extern const struct view *const VIEWS[VIEW_COUNT];
extern const char *const TAB_NAMES[TAB_COUNT];

struct place {
    size_t top;     // the first line shown
    int64_t chosen; // a line's key, or -1
    bool follows;   // the choice is kept in view
};

enum {
    ERRAND_DEVICES,
    ERRAND_INFO_A,
    ERRAND_INFO_B,
    ERRAND_PROFILE,
    ERRAND_TUNING,
    ERRAND_RUNS,
    ERRAND_TREND,
    ERRAND_COMPARISON,
    ERRAND_CHANGE,
    ERRAND_COUNT
};
enum { QUEUE_MOST = 24, TRAIL_MOST = 16, HOTSPOTS_MOST = 40 };

struct form {
    enum { FORM_RUN, FORM_TUNE, FORM_TUNE_AND_RUN, FORM_MODES } mode;
    json_t *ticked, *values; // by a workload's name or a device's id; by an option's name
    struct label editing;    // the option whose value is being typed
};

// Where a click does something.
struct hotspot {
    size_t row, from, to;
    const struct view *view;
    enum action action;
};

struct ui {
    const struct request *base;
    const struct view *view, *last_of_tab[TAB_COUNT], *trail[TRAIL_MOST];
    size_t trail_length;
    struct place places[VIEW_COUNT];
    struct page page;
    bool stale; // the page must be rendered again
    struct hotspot hotspots[HOTSPOTS_MOST];
    size_t hotspot_count, page_rows;
    struct prompt prompt;
    struct label message;
    bool quitting;

    struct errand errands[ERRAND_COUNT];
    struct errand *queue[QUEUE_MOST]; // of work on devices, oldest first; one runs at a time
    size_t queue_length;

    json_t *devices, *bad_platforms; // from the latest listing; `devices` is its whole result
    int64_t marked_devices[2], marked_runs[2]; // A and B, or -1
    struct label property_filter, run_filter;
    bool only_differences, slowest_first;
    struct form form;
    struct window window;
    int64_t fresh_run; // made while the Profile tab showed another, or 0
    enum trial_order trial_order;
    bool follows_tuning; // the Tuning tab shows the one under way, if there is one
    struct label run_order, export_format;
    json_t *runs; // the latest result of `history`
    uint64_t run_offset;
    int64_t wanted_row; // of the window that is being loaded, or -1
    int64_t asked_run;  // that the open question is about
    char export_path[1024];
};

// navigation.c
struct place *ui_place(struct ui *ui, const struct view *view);
void ui_show(struct ui *ui, const struct view *view);
void ui_jump(struct ui *ui, const struct view *view); // likewise, and Esc comes back
void ui_act(struct ui *ui, enum action action);
void ui_show_tab(struct ui *ui, enum tab tab);
void ui_rewind(struct ui *ui, enum tab tab); // its pages have new content
void ui_toggle_mark(int64_t marked[2], int64_t key);
// Marks the chosen one too if only one is marked. False, with a message, unless that makes two.
bool ui_complete_marks(struct ui *ui, int64_t marked[2], int64_t chosen, const char *nouns);

// scroll.c
void scroll_prepare(struct ui *ui); // renders the page if it is stale, and keeps the choice on it
bool scroll_goes_down(enum action action);
size_t scroll_step(const struct ui *ui, enum action action, size_t lines); // in a list of so many
void scroll_move(struct ui *ui, enum action action);

// frame.c
enum { FRAME_HEADER_ROWS = 2 };
void frame_lay_out(struct ui *ui); // sets the page's size
void frame_draw(struct ui *ui, bool from_scratch);

// queue.c
struct errand *queue_current(const struct ui *ui); // NULL when there is no work
bool queue_add(struct ui *ui, json_t *words);      // takes them; false, with a message, on an error
bool queue_step(struct ui *ui);                    // true if an entry has just ended
void queue_cancel(struct ui *ui, struct errand *entry);
void queue_release(struct ui *ui);

// What views ask of each other.
void devices_load(struct ui *ui);
const json_t *devices_all(const struct ui *ui);
const json_t *devices_find(const struct ui *ui, int64_t index);
void doctor_start(struct ui *ui);
const struct errand *doctor_errand(const struct ui *ui); // the latest in the queue, or NULL
void form_open(struct ui *ui, bool to_tune, const char *device_id);
void history_load(struct ui *ui);
const json_t *history_chosen(struct ui *ui);
void history_ask_tag(struct ui *ui, int64_t id);
void history_ask_delete(struct ui *ui, const json_t *run);
void history_ask_export(struct ui *ui, int64_t id);
void profile_enter(struct ui *ui);
// Loads a stored run or tuning into its tab; with id 0, the newest of that kind.
void stored_load(struct ui *ui, bool tuning, int64_t id);
void stored_open(struct ui *ui, const json_t *run);
// The run in that tab, which the caller releases. False, with the reason on the page, if there is
// none.
bool stored_get(struct ui *ui, bool tuning, struct page *page, struct run *run);
const json_t *stored_live(const struct ui *ui); // the tuning under way, if the Tuning tab shows it
const json_t *stored_record(const struct ui *ui, bool tuning);
