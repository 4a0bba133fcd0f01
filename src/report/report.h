// Each job's result as a page. A line's key is a device's index, a run's id, or a place in an
// array.
#pragma once

#include "jobs/job.h"
#include "report/page.h"

// One for each command.
void report_devices(struct page *page, const json_t *result);
void report_info(struct page *page, const json_t *result);
void report_doctor(struct page *page, const json_t *result);
void report_results(struct page *page,
                    const json_t *result); // one run in detail, or several in brief
void report_history(struct page *page, const json_t *result);
void report_show(struct page *page, const json_t *result);
void report_compare(struct page *page, const json_t *result);

// Names.
enum style report_status_style(enum status status);

struct label report_what(const struct run *run);   // its workload and problem
struct label report_what_of(const json_t *record); // likewise of a run's JSON, a pair or a trend
struct label report_id(const struct run *run);
struct label report_when(const char *started, bool with_year);
struct label report_figure(const struct run *run); // its time, or another tool's score
struct label report_flops(double gflops);
struct label report_speed(const struct run *run);
struct label report_progress(const struct progress *progress);

double report_share(const struct progress *progress); // of the whole job that is done
void report_meter(struct page *page, const struct progress *progress);

// Devices. `pattern` may be NULL.
void report_device_facts(struct page *page, const json_t *object, const char *indent);
void report_measured(struct page *page, const json_t *devices); // their rates as bars
void report_check(struct page *page, const json_t *check);
void report_checks(struct page *page, const json_t *result);
void report_tally(struct page *page, const json_t *checks);
void report_properties(struct page *page, const json_t *device, const char *pattern);
void report_two_devices(struct page *page, const json_t *a, const json_t *b, const char *pattern,
                        bool only_differences);

// One run. `whole` adds what is needed only to repeat it.
void report_run(struct page *page, const struct run *run, bool whole);
void report_run_facts(struct page *page, const struct run *run, bool whole);
void report_title(struct page *page, const struct run *run);
void report_status(struct page *page, const struct run *run); // unless it is ok
void report_head(struct page *page, const struct run *run, bool whole);
void report_rates(struct page *page, const struct run *run);
void report_sampling(struct page *page, const struct run *run);
void report_log(struct page *page, const char *title, const char *log);

// Its profile.
void report_parts(struct page *page, const struct run *run, const char *key,
                  bool slowest_first); // kernels or layers
void report_slowest_layer(struct page *page, const struct run *run);
void report_histogram(struct page *page, const struct run *run, size_t rows);
void report_roofline(struct page *page, const struct run *run, size_t rows);
struct window {
    double start_ms, span_ms;
    size_t chosen; // a command
};
void report_timeline(struct page *page, const json_t *timeline, struct window window);

// One tuning.
enum trial_order {
    TRIALS_FASTEST,
    TRIALS_SLOWEST,
    TRIALS_AS_TRIED,
    TRIALS_BY_STATUS,
    TRIAL_ORDER_COUNT
};
enum { REPORT_MOST_TRIALS = 500 }; // in the sortable table
extern const char *const TRIAL_ORDERS[TRIAL_ORDER_COUNT];
struct series;
void report_tuning(struct page *page, const struct run *run, bool whole);
void report_tuning_facts(struct page *page, const struct run *run, bool whole);
struct label report_changes(const json_t *winner, const json_t *params); // those that differ
void report_search(struct page *page, const struct run *run);
void report_outcome(struct page *page,
                    const struct run *run); // its status, or its best time and gain
void report_counts(struct page *page, const struct run *run);
void report_best_so_far(struct series *series, const json_t *convergence, size_t trials);
void report_convergence(struct page *page, const struct run *run, size_t rows);
void report_trials(struct page *page, const struct run *run, enum trial_order order);
void report_effects(struct page *page, const struct run *run);
void report_failures(struct page *page, const struct run *run,
                     size_t logs); // with the first so many logs

// The history. `marked` are the ids of runs A and B, or 0.
void report_runs(struct page *page, const json_t *runs, const int64_t marked[2]);
void report_trend(struct page *page, const json_t *trend, size_t rows);
