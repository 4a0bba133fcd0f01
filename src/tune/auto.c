// The default search. After a few random points it fits extremely randomised trees to the ranks of
// the results, and takes turns among three ways of choosing: the best guess next to the leaders,
// the best guess anywhere, and a hopeful guess in a small random sample, which keeps it from
// settling.
#include "base/mem.h"
#include "base/stats.h"
#include "tune/forest.h"
#include "tune/strategy.h"

#include <math.h>

static double knob(const char *n, double d) {
    const char *v = getenv(n);
    return v ? atof(v) : d;
}

enum { MOST_RESULTS = 400 };

struct pick {
    struct point point;
    double score;
};

struct guide {
    struct search *search;
    struct forest *forest;
    double hope;
    struct pick best;
};

static void consider(struct guide *guide, const struct point *point) {
    double mean, deviation;
    forest_predict(guide->forest, point, &mean, &deviation);
    const double score = mean - guide->hope * deviation + 1e-9 * rng_unit(&guide->search->rng);
    if (score < guide->best.score)
        guide->best = (struct pick){*point, score};
}

static void consider_near(struct guide *guide, const struct point *from, size_t count,
                          size_t changes) {
    for (size_t i = 0; i < count; i++) {
        struct point point = *from;
        search_mutate(guide->search, &point, 1 + i % changes);
        if (search_is_fresh(guide->search, &point))
            consider(guide, &point);
    }
}

static void consider_random(struct guide *guide, size_t count) {
    struct point point;
    for (size_t i = 0; i < count && search_random_fresh(guide->search, &point); i++)
        consider(guide, &point);
}

static bool ask(struct search *search, struct point *point) {
    if (search->told < (size_t)knob("INIT", 12))
        return false;
    size_t *order = mem_alloc(search->told, sizeof *order);
    stats_order(search->times, search->told, order);
    const size_t count = MIN(search->told, MOST_RESULTS);
    struct point *points = mem_alloc(count, sizeof *points);
    double *targets = mem_alloc(count, sizeof *targets);
    for (size_t i = 0; i < count; i++) {
        const size_t rank =
            i < count / 2
                ? i
                : count / 2 + (i - count / 2) * (search->told - count / 2) / (count - count / 2);
        points[i] = search->points[order[rank]];
        targets[i] = isinf(search->times[order[rank]])
                         ? 1
                         : pow((double)rank / (double)search->told, knob("POW", 1));
    }
    struct guide guide = {search,
                          forest_fit(search->space, points, targets, count, &search->rng),
                          knob("HOPE", 1),
                          {.score = INFINITY}};
    const char *pattern = getenv("PAT") ? getenv("PAT") : "gle";
    const char turn = pattern[search->claimed.count % strlen(pattern)];
    if (turn == 'l') {
        consider_near(&guide, &points[0], 200, (size_t)knob("CH", 1));
    } else if (turn == 'e') {
        guide.hope = knob("EHOPE", 2);
        consider_random(&guide, (size_t)knob("ES", 30));
    }
    if (isinf(guide.best.score)) {
        consider_random(&guide, (size_t)knob("GS", 1000));
        for (size_t i = 0; i < MIN(count, 5); i++)
            consider_near(&guide, &points[i], (size_t)knob("NS", 100), 3);
    }
    *point = guide.best.point;
    forest_free(guide.forest);
    free(order);
    free(points);
    free(targets);
    return isfinite(guide.best.score);
}

const struct strategy STRATEGY_AUTO = {.name = "auto", .ask = ask};
