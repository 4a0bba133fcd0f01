// Each job's result as a page. A line's key is a device's index, a run's id, or a place in a list.
// Records may come from anyone's files, so no page trusts a member to be set or in range.
#pragma once

#include "jobs/progress.h"
#include "model/result.h"
#include "report/page.h"
#include "report/table.h"

// One for each command.
void report_devices(struct page *page, const struct result *result);
void report_info(struct page *page, const struct result *result);
void report_doctor(struct page *page, const struct result *result);
void report_results(struct page *page, const struct result *result); // of `run` and `tune`
void report_traces(struct page *page, const struct result *result);
void report_tuned_program(struct page *page, const struct result *result);
void report_application(struct page *page, const struct result *result);
void report_explanations(struct page *page, const struct result *result);
void report_kernel_checks(struct page *page, const struct result *result);
void report_monitor(struct page *page, const struct result *result);
void report_init(struct page *page, const struct result *result);
void report_history(struct page *page, const struct result *result);
void report_show(struct page *page, const struct result *result);
void report_show_all(struct page *page, const struct result *result); // with every trial
void report_problems(struct page *page, const struct result *result);
void report_stored_devices(struct page *page, const struct result *result);
void report_compare(struct page *page, const struct result *result);
void report_import(struct page *page, const struct result *result);
void report_forget(struct page *page, const struct result *result);

// Runs of any kind.
void report_in_detail(struct page *page, const struct run *run, bool whole);
void report_facts(struct page *page, const struct run *run);
void report_in_brief(struct page *page, const struct runs *runs); // a table for each device

// One screen for a good run or a stored trace, and the parts that only it has.
bool report_has_room_for_dashboard(const struct page *page);
void report_run_dashboard(struct page *page, const struct run *run);
void report_trace_dashboard(struct page *page, const struct run *run);
void report_run_setting(struct page *page, const struct run *run); // what was measured, and how
void report_run_findings(struct page *page, const struct run *run);
void report_trace_setting(struct page *page, const struct run *run);
void report_sensor_gauges(struct page *page, const struct run *run);

// Other pages of the UI, where there is room for a dashboard. They follow the run's title.
void report_large_kernels(struct page *page, const struct run *run, bool slowest_first);
void report_large_trace_kernels(struct page *page, const struct run *run);
void report_large_build(struct page *page, const struct run *run);
void report_large_failures(struct page *page, const struct run *run);

// The few words that stand for a run.
enum style report_status_style(enum status status);
struct label report_what(const struct run *run);    // its workload and problem
struct label report_what_of(const struct run *run); // the same, after "tune" for clscope's tunings
struct label report_subject(const struct subject *subject); // likewise, of a pair or a trend
struct label report_id(const struct run *run);
struct label report_when(const char *started, bool with_year);
struct label report_figure(const struct run *run); // its time, or another tool's score
struct label report_speed(
    const struct run *run); // its rate, or a trace's kernel time; its status unless that is ok
const char *report_params_origin(const struct run *run); // "" where it has no parameters
struct label report_flops(double gflops);
struct label report_bandwidth(double gbps);
struct label report_percent(double share); // "" where it is not known

// A job that is under way.
struct label report_progress(const struct progress *progress);
double report_share(const struct progress *progress); // of the whole job that is done
void report_meter(struct page *page, const struct progress *progress);

// Devices. `pattern` may be NULL.
void report_device_facts(struct page *page, const struct listed_device *listed, const char *indent);
void report_device_limits(struct page *page, const struct device *device); // those that are known
void report_measured(struct page *page, const struct listed_devices *devices); // rates as bars
void report_properties(struct page *page, const struct listed_device *listed, const char *pattern);
void report_two_devices(struct page *page, const struct listed_device *a,
                        const struct listed_device *b, const char *pattern, bool only_differences);

// The checks of `doctor`.
void report_check(struct page *page, const struct check *check);
void report_checks(struct page *page, const struct result *result);
void report_tally(struct page *page, const struct checks *checks);

// One run. `whole` adds what is needed only to repeat it.
void report_run(struct page *page, const struct run *run, bool whole);
void report_run_facts(struct page *page, const struct run *run, bool whole);
void report_title(struct page *page, const struct run *run);
void report_status(struct page *page, const struct run *run); // unless it is ok
void report_origin(struct page *page, const struct run *run, bool whole);
void report_head(struct page *page, const struct run *run, bool whole);
void report_rates(struct page *page, const struct run *run);
void report_brief_rates(struct page *page, const struct run *run); // without how they were counted
void report_disturbance(struct page *page, const struct run *run);
const char *report_disturbance_mark(const struct run *run);    // it goes before the time in a table
void report_sensors(struct page *page, const struct run *run); // and the counters
void report_verdict(struct page *page, const struct run *run); // if it was explained
void report_resources(struct page *page, const struct run *run);
struct label report_resources_in_brief(const struct resources *resources);
void report_build_setting(struct page *page, const struct run *run); // a parameter on each line
void report_sampling(struct page *page, const struct run *run);
// A failure's message, without the first error that it quotes from the build log that follows.
const char *report_before_log(const char *message, const char *log);
void report_log(struct page *page, const char *title, const char *log);

// What is said of a user's kernel beyond that.
void report_verification(struct page *page, const struct run *run);    // of any workload's, too
struct label report_evidence(const struct verification *verification); // in a word or two
void report_counting(struct page *page, const struct run *run); // its bytes, operations and ceiling
void report_launches(struct page *page, const struct run *run);
void report_assumed_sizes(struct page *page, const struct run *run);
void report_edit(struct page *page, const struct run *run);
struct label report_edit_in_brief(const struct run *run);
void report_kernel_check(struct page *page, const struct run *run, bool whole);
void report_fault(struct page *page, const struct finding *finding); // that Oclgrind found
void report_finding(struct page *page, const struct finding *finding);

// The rate of runs of one kernel against the size that they sweep. Nothing where they are no sweep.
void report_sweep(struct page *page, const struct runs *runs);

// Its profile.
enum profile_parts { PARTS_KERNELS, PARTS_LAYERS };

// The stretch of a timeline that is in view.
struct window {
    double start_ms, span_ms;
    size_t chosen; // a command
};

void report_parts(struct page *page, const struct run *run, enum profile_parts parts,
                  bool slowest_first);
void report_slowest_layer(struct page *page, const struct run *run);
void report_histogram(struct page *page, const struct run *run, size_t rows);
void report_roofline(struct page *page, const struct run *run, size_t rows);
bool report_has_roofline(const struct run *run);
void report_roofline_chart(struct page *page, const struct run *run, size_t rows); // if it has one
void report_sample_course(struct page *page, const struct run *run, size_t rows);
void report_launch_times(struct page *page, const struct profile *profile, size_t rows);
void report_timeline(struct page *page, const struct profile *profile, struct window window);
// A kernel has the same colour wherever it is shown. Any other name is dim.
enum style report_kernel_style(const struct profile *profile, const char *name);

// The whole timeline of a run or a trace, with a row for each of the first kernels.
enum { REPORT_DOCUMENT_KERNELS = 12 };
void report_overview(struct page *page, const struct run *run, size_t most_kernels);
void report_run_figures(struct page *page, const struct run *run); // of a report to share

// One trace. `most` bounds the rows.
void report_trace(struct page *page, const struct run *run, bool whole);
void report_trace_facts(struct page *page, const struct run *run, bool whole);
double report_each_ms(const struct run *run, const struct profile_sum *kernel); // a launch's mean
// A row's key is its place among the kernels, if they can be chosen.
void report_trace_kernels(struct page *page, const struct run *run, size_t most, bool has_keys);
void report_program_tuning(struct page *page, const struct run *run); // if it has one
void report_trace_findings(struct page *page, const struct run *run, size_t most);
void report_trace_details(struct page *page,
                          const struct run *run); // transfers, calls, memory, builds
void report_trace_transfers(struct page *page, const struct run *run);
void report_trace_functions(struct page *page, const struct run *run, size_t most);
void report_trace_memory(struct page *page, const struct run *run, size_t rows);
void report_trace_timeline(struct page *page, const struct run *run, struct window window);
// Its kernels by what they have done since an earlier snapshot, which may be an empty record.
void report_trace_top(struct page *page, const struct run *run, const struct run *earlier,
                      size_t most);

// One tuning.
void report_tuning(struct page *page, const struct run *run, bool whole);
void report_tuning_facts(struct page *page, const struct run *run, bool whole);
void report_search(struct page *page, const struct run *run);
void report_outcome(struct page *page, const struct run *run); // its status, or its time and gain
void report_counts(struct page *page, const struct run *run);
void report_energy_trade(struct page *page, const struct run *run);
void report_energy_front(struct page *page, const struct run *run);
void report_effects(struct page *page, const struct run *run);
// With the build logs of the first `logs` of them.
void report_failures(struct page *page, const struct run *run, size_t logs);

// Its trials.
enum trial_order {
    TRIALS_FASTEST,
    TRIALS_SLOWEST,
    TRIALS_AS_TRIED,
    TRIALS_BY_STATUS,
    TRIAL_ORDER_COUNT
};
extern const char *const TRIAL_ORDERS[TRIAL_ORDER_COUNT];
struct series;

void report_all_trials(struct page *page, const struct trials *trials); // as they were tried
void report_trials(struct page *page, const struct run *run, enum trial_order order, size_t most);
void report_convergence(struct page *page, const struct run *run, size_t rows);
void report_trial_outcomes(struct page *page, const struct trials *trials); // a sign for each
void report_build_times(struct page *page, const struct trials *trials, size_t rows);
void report_best_so_far(struct series *series, const struct improvements *convergence,
                        uint64_t trials);
// The parameters that differ from the winner's.
struct label report_changes(const struct settings *winner, const struct settings *params);

// A table of runs names hosts and devices only where they tell its runs apart.
bool report_hosts_vary(const struct runs *runs);
bool report_devices_vary(const struct runs *runs); // but for checks, which all use the simulator

// The history. `marked` are the ids of runs A and B, or 0.
void report_runs(struct page *page, const struct runs *runs, const int64_t marked[2]);
void report_no_runs(struct page *page);
void report_stored_device(struct page *page, const struct run *run); // as that run knows it
void report_trend(struct page *page, const struct trend *trend, size_t rows);
