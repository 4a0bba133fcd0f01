#include "jobs/rates.h"

#include "base/mem.h"
#include "base/stats.h"

#include <math.h>

static void consider(json_t *peaks, json_t *run, const struct device *device) {
    const json_t *own = json_object_get(run, "device");
    if (!field_is(run, "workload", "peak") || status_of(run) != STATUS_OK ||
        !field_is(own, "id", device->id) || !field_is(own, "driver", device->driver))
        return;
    FOR_EACH_ITEM (known, peaks)
        if (json_equal(json_object_get(known, "problem"), json_object_get(run, "problem")))
            return;
    json_array_append(peaks, run);
}

json_t *rates_peaks(struct job *job, struct store *store, const struct device *device) {
    json_t *peaks = json_array();
    const json_t *own = json_object_get(job->result, "runs");
    for (size_t i = json_array_size(own); i-- > 0;)
        consider(peaks, json_array_get(own, i), device);
    const struct label host = run_host_name();
    struct error ignored = {0}; // the rates are an extra; whoever writes reports a bad database
    const struct run_filter filter = {.workload = "peak",
                                      .kind = "run",
                                      .status = "ok",
                                      .host = host.text,
                                      .device_id = device->id,
                                      .limit = 120};
    json_t *stored = store ? store_list(store, &filter, &ignored) : NULL;
    FOR_EACH_ITEM (run, stored)
        consider(peaks, run, device);
    json_decref(stored);
    return peaks;
}

static double figure_of(const json_t *peaks, const char *figure, const char *rate) {
    FOR_EACH_ITEM (peak, peaks)
        if (field_is(json_object_get(peak, "problem"), "figure", figure))
            return field_real(peak, rate);
    return NAN;
}

// The best rate of any working set that is at least `bytes`, or NaN.
static double cached_rate(const json_t *peaks, double bytes) {
    double rate = NAN;
    FOR_EACH_ITEM (peak, peaks) {
        const json_t *problem = json_object_get(peak, "problem");
        if (field_is(problem, "figure", "working_set") && field_real(problem, "bytes") >= bytes)
            rate = fmax(rate, field_real(peak, "best_gbps"));
    }
    return rate;
}

// Each row of a profile is bounded by its own operations and bytes. Its data may come from a cache
// that the command before it filled.
static void add_row_shares(const json_t *rows, const json_t *peaks, double gflops, double gbps) {
    FOR_EACH_ITEM (row, rows) {
        const double bytes = field_real(row, "bytes");
        const double rate = fmax(gbps, cached_rate(peaks, bytes / field_real(row, "calls") / 3.9));
        field_set_real(row, "ceiling_share",
                       fmax(field_real(row, "flops") / gflops, bytes / rate) * 1e-6 /
                           field_real(row, "total_ms"));
    }
}

static void add_ceiling(struct run *run, const struct cost *cost, const char *arithmetic,
                        const json_t *peaks) {
    // The sets are a factor of 4 apart, so the one just below the data bounds what a cache can give
    // it.
    const double memory = figure_of(peaks, cost->bandwidth, "best_gbps"),
                 cached = cached_rate(peaks, cost->bytes / 3.9);
    const bool in_cache = isnan(memory) ? cost->bytes <= (double)run->device.cache_bytes
                                        : cached_rate(peaks, cost->bytes) >
                                              1.25 * figure_of(peaks, "read", "best_gbps");
    field_set_flag(run->more, "in_cache", in_cache);
    const double gflops = figure_of(peaks, arithmetic, "best_gflops"),
                 gbps = in_cache ? fmax(cached, memory) : memory;
    const double arithmetic_ms = cost->flops / gflops * 1e-6,
                 traffic_ms = cost->bytes / gbps * 1e-6;
    const bool by_arithmetic = arithmetic_ms > traffic_ms;
    if (isnan(traffic_ms) || (isnan(arithmetic_ms) && text_equal(cost->rate_unit, "FLOP/s")))
        return;
    json_t *ceiling = json_object();
    field_set_text(ceiling, "figure",
                   by_arithmetic   ? arithmetic
                   : gbps > memory ? "working_set"
                                   : cost->bandwidth);
    field_set_real(ceiling, "share", (by_arithmetic ? arithmetic_ms : traffic_ms) / run->median_ms);
    field_set_real(ceiling, "gflops", gflops);
    field_set_real(ceiling, "gbps", gbps);
    json_object_set_new(run->more, "ceiling", ceiling);
    add_row_shares(json_object_get(run->more, "kernels"), peaks, gflops, memory);
    add_row_shares(json_object_get(run->more, "layers"), peaks, gflops, memory);
}

void rates_add(struct job *job, struct run *run, const struct task *task) {
    if (run->status != STATUS_OK)
        return;
    struct cost cost = task->workload->cost(task->problem);
    if (cost.flops == 0 && cost.bytes == 0) {
        cost.flops = field_real(run->more, "flops");
        cost.bytes = field_real(run->more, "bytes");
    }
    field_set_real(run->more, "flops", cost.flops);
    field_set_real(run->more, "bytes", cost.bytes);
    const double giga_per_s = 1e-6 / run->median_ms;
    run->gflops = cost.flops > 0 ? cost.flops * giga_per_s : NAN;
    run->gbps = cost.bytes > 0 ? MAX(cost.bytes, cost.reported_bytes) * giga_per_s : NAN;
    if (cost.reported_bytes > 0)
        field_set_real(run->more, "gbps_touched", cost.bytes * giga_per_s);
    if (text_equal(run->workload, "peak")) {
        // Noise only ever slows, so what bounds other runs is the fastest sample.
        size_t count;
        double *ms = field_reals(json_object_get(run->more, "samples_ms"), &count);
        const double gain = run->median_ms / stats_quantile(ms, count, 0);
        field_set_real(run->more, "best_gflops", run->gflops * gain);
        field_set_real(run->more, "best_gbps", run->gbps * gain);
        free(ms);
    }
    if (!cost.bandwidth)
        return;
    json_t *peaks = rates_peaks(job, job->store, &run->device);
    add_ceiling(run, &cost, task_arithmetic(task, run->params), peaks);
    json_decref(peaks);
}
