// The default search. After some random points it fits randomised trees to the ranks of the
// results, and takes turns between two ways of choosing: the most promising point that it can find,
// and a promising one away from those tried, which keeps it from settling on the first good region.
#include "base/mem.h"
#include "base/stats.h"
#include "tune/forest.h"
#include "tune/strategy.h"

#include <math.h>

enum {
    FIRST_RESULTS = 20,
    MOST_RESULTS = 300, // that are fitted, which bounds the time of a choice
    WIDE_SAMPLE = 3000,
    NARROW_SAMPLE = 100,
    LEADERS = 5,
    NEIGHBOURS = 100,
};

struct guide {
    struct search *search;
    struct forest *forest;
    bool explores;
    struct point best;
    double best_score;
};

// Grows with the number of results near the point. Trees are as sure of a combination that they
// have never seen as of one that they have; this tells the two apart.
static double crowding(const struct search *search, const struct point *point) {
    const struct variant *variant = &search->space->variants[point->variant];
    double near = 0;
    for (size_t t = search->told - MIN(search->told, MOST_RESULTS); t < search->told; t++) {
        double distance = 0, varied = 0;
        for (size_t i = 0; i < variant->parameter_count; i++) {
            const double values = (double)variant->parameters[i].count,
                         apart = abs(point->at[i] - search->points[t].at[i]);
            varied += values > 1;
            // A short list is taken as unordered.
            distance += apart == 0 ? 0 : values > 4 ? 0.3 + 1.4 * apart / values : 1;
        }
        near +=
            search->points[t].variant == point->variant ? exp(-8 * distance / fmax(varied, 1)) : 0;
    }
    return log(1 + 4 * near);
}

static void consider(struct guide *guide, const struct point *point) {
    double mean, deviation;
    forest_predict(guide->forest, point, &mean, &deviation);
    const double score =
        mean - deviation + (guide->explores ? 0.2 * crowding(guide->search, point) : 0);
    if (score < guide->best_score) {
        guide->best = *point;
        guide->best_score = score;
    }
}

static void consider_near(struct guide *guide, const struct point *from) {
    for (size_t i = 0; i < NEIGHBOURS; i++) {
        struct point point = *from;
        search_mutate(guide->search, &point, 1 + i % 3);
        if (search_is_fresh(guide->search, &point))
            consider(guide, &point);
    }
}

static void consider_random(struct guide *guide, size_t count) {
    struct point point;
    for (size_t i = 0; i < count && search_random_fresh(guide->search, &point); i++)
        consider(guide, &point);
}

// Ranks make the fit blind to how slow the slow ones are; the power spreads out the fast end.
static struct forest *fit(struct search *search, const size_t *order) {
    const size_t count = MIN(search->told, MOST_RESULTS), half = count / 2;
    struct point *points = mem_alloc(count, sizeof *points);
    double *targets = mem_alloc(count, sizeof *targets);
    for (size_t i = 0; i < count; i++) {
        // All of the best, and an even sample of the rest.
        const size_t rank =
            i < half ? i : half + (i - half) * (search->told - half) / (count - half);
        points[i] = search->points[order[rank]];
        targets[i] =
            isinf(search->times[order[rank]]) ? 1 : pow((double)rank / (double)search->told, 0.75);
    }
    struct forest *forest = forest_fit(search->space, points, targets, count, &search->rng);
    free(points);
    free(targets);
    return forest;
}

static bool ask(struct search *search, struct point *point) {
    // A short budget cannot spare the whole random start.
    if (search->told < (search->progress > 0.4 ? LEADERS : FIRST_RESULTS))
        return false;
    size_t *order = mem_alloc(search->told, sizeof *order);
    stats_order(search->times, search->told, order);
    const bool explores = search->claimed.count % 2;
    struct guide guide = {.search = search,
                          .forest = fit(search, order),
                          .explores = explores,
                          .best_score = INFINITY};
    // Drawing from a space that is not listed costs far more.
    consider_random(&guide, explores                ? NARROW_SAMPLE
                            : search->space->points ? WIDE_SAMPLE
                                                    : WIDE_SAMPLE / 5);
    for (size_t i = 0; !explores && i < LEADERS; i++)
        consider_near(&guide, &search->points[order[i]]);
    *point = guide.best;
    forest_free(guide.forest);
    free(order);
    return isfinite(guide.best_score);
}

const struct strategy STRATEGY_AUTO = {.name = "auto", .ask = ask};
