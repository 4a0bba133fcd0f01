// Whether a speed changed; docs/history.md gives the reasoning.
#include "base/mem.h"
#include "base/stats.h"
#include "jobs/comparison.h"

#include <math.h>

// Standard deviations of log time. Samples within a process miss what differs between processes, so
// a single run is given `lone`. Repeats follow one another and miss slow changes in load and
// temperature, so `drift` is added however many there are.
static const struct noise {
    double lone, drift;
} GPU_NOISE = {0.02, 0.003}, OTHER_NOISE = {0.06, 0.012};
static const double SAME_WITHIN = 0.05;
enum { FEWEST_FOR_OUTLIERS = 4 };

struct side {
    double mean, variance, degrees; // of the mean of log cost
    double median_ms;
    bool broken;
};

// Yuen's trimmed mean: a fifth goes at each end, so that one disturbed repeat in five does no harm.
static void estimate(const double *logs, size_t count, struct side *side) {
    const size_t cut = count / 5, kept = count - 2 * cut;
    size_t *order = mem_alloc(count, sizeof *order);
    double *clamped = mem_alloc(count, sizeof *clamped);
    stats_order(logs, count, order);
    for (size_t i = 0; i < count; i++)
        clamped[i] = logs[order[MIN(MAX(i, cut), count - 1 - cut)]];
    side->mean = stats_mean(clamped + cut, kept);
    side->degrees = (double)kept - 1;
    side->variance =
        stats_variance(clamped, count) * (double)(count - 1) / ((double)kept * side->degrees);
    free(order);
    free(clamped);
}

static struct side side_of(const json_t *group) {
    double *logs = mem_alloc(json_array_size(group), sizeof *logs),
           *times = mem_alloc(json_array_size(group), sizeof *times);
    struct side side = {0};
    size_t count = 0;
    FOR_EACH_ITEM (run, group) {
        side.broken |= status_of(run) != STATUS_OK;
        if (status_of(run) == STATUS_OK && run_cost(run) > 0) {
            times[count] = field_real(run, "median_ms");
            logs[count++] = log(run_cost(run));
        }
    }
    const bool on_gpu = field_is(json_object_get(group_newest(group), "device"), "type", "GPU");
    const struct noise noise = on_gpu ? GPU_NOISE : OTHER_NOISE;
    estimate(logs, count, &side);
    side.median_ms = stats_median(times, count);
    // The assumed parts have no sampling error of their own, which Satterthwaite's rule takes into
    // account.
    const double measured = count > 1 ? side.variance : 0;
    side.variance = measured + pow(count > 1 ? noise.drift : noise.lone, 2);
    side.degrees = measured > 0 ? side.degrees * pow(side.variance / measured, 2) : INFINITY;
    free(logs);
    free(times);
    return side;
}

void verdict_set(json_t *pair, const json_t *group_a, const json_t *group_b) {
    const struct side a = side_of(group_a), b = side_of(group_b);
    const double variance = a.variance + b.variance;
    const double degrees =
        variance * variance /
        (a.variance * a.variance / a.degrees + b.variance * b.variance / b.degrees);
    const double speedup = b.broken ? NAN : exp(a.mean - b.mean),
                 reach = exp(stats_t95(degrees) * sqrt(variance));
    const double interval[] = {speedup / reach, speedup * reach};
    const char *verdict = "unclear";
    if (!group_a || !group_b)
        verdict = "missing";
    else if (b.broken || (a.broken && isnan(speedup)))
        verdict = "broken";
    else if (interval[0] > 1 || interval[1] < 1)
        verdict = speedup > 1 ? "faster" : "slower";
    else if (interval[0] >= 1 / (1 + SAME_WITHIN) && interval[1] <= 1 + SAME_WITHIN)
        verdict = "same";
    field_set_real(pair, "a_ms", a.median_ms);
    field_set_real(pair, "b_ms", b.median_ms);
    field_set_real(pair, "b_cost", exp(b.mean));
    field_set_real(pair, "speedup", speedup);
    json_object_set_new(pair, "interval",
                        isnan(speedup) ? json_null() : field_new_reals(interval, 2));
    field_set_text(pair, "verdict", verdict);
}

bool verdict_fails(const json_t *pair, double allowed) {
    const json_t *high = json_array_get(json_object_get(pair, "interval"), 1);
    return text_has_word("broken missing", field_text(pair, "verdict")) ||
           (json_is_number(high) && json_number_value(high) < 1 / (1 + allowed));
}

// Beyond 3.5 robust deviations from the median, and by more than would still be called the same.
static void mark_by(const json_t *pairs, const char *key, const char *above, const char *below) {
    double *logs = mem_alloc(json_array_size(pairs), sizeof *logs);
    size_t count = 0;
    FOR_EACH_ITEM (pair, pairs)
        if (field_real(pair, key) > 0)
            logs[count++] = log(field_real(pair, key));
    const double middle = stats_median(logs, count);
    for (size_t i = 0; i < count; i++)
        logs[i] = fabs(logs[i] - middle);
    const double reach = fmax(3.5 * 1.4826 * stats_median(logs, count), log(1 + SAME_WITHIN));
    FOR_EACH_ITEM (pair, count >= FEWEST_FOR_OUTLIERS ? pairs : NULL) {
        const double off = log(field_real(pair, key)) - middle;
        if (fabs(off) > reach && !*field_text(pair, "outlier"))
            field_set_text(pair, "outlier",
                           label_of("%.2f times %s", exp(fabs(off)), off > 0 ? above : below).text);
    }
    free(logs);
}

void verdict_mark_outliers(const json_t *pairs) {
    json_t *kinds = json_object();
    FOR_EACH_ITEM (pair, pairs) {
        json_t *key = json_pack("[O?O?O?O?]", json_object_get(pair, "workload"),
                                json_object_get(pair, "kind"), json_object_get(pair, "problem"),
                                json_object_get(pair, "device"));
        field_file_under(kinds, key, pair);
        field_set_text(pair, "outlier", NULL);
    }
    FOR_EACH_KEY (kind, kinds) {
        mark_by(json_object_get(kinds, kind), "b_cost", "as slow as the median host",
                "as fast as the median host");
        mark_by(json_object_get(kinds, kind), "speedup", "the median host's speed-up",
                "below the median host's speed-up");
    }
    FOR_EACH_ITEM (pair, pairs)
        json_object_del(pair, "b_cost");
    json_decref(kinds);
}
