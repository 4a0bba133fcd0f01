// Each job's result as a page. A line's key is a device's index or a run's id.
#pragma once

#include "jobs/job.h"
#include "report/page.h"

void report_devices(struct page *page, const json_t *result);
void report_info(struct page *page, const json_t *result);
void report_properties(struct page *page, const json_t *result,
                       const char *pattern); // those that match
void report_doctor(struct page *page, const json_t *result);
void report_compare(struct page *page, const json_t *result);
void report_history(struct page *page, const json_t *result);
void report_show(struct page *page, const json_t *result);
// What `run` and `tune` did: one run in detail, or several in brief.
void report_results(struct page *page, const json_t *result);

struct label report_progress(const struct progress *progress);

// Shared among the reports.
enum style report_status_style(enum status status);
struct label report_what(const struct run *run); // its workload and problem
struct label report_speed(const struct run *run);
void report_run(struct page *page, const struct run *run, bool whole);
void report_tuning(struct page *page, const struct run *run, bool whole);
