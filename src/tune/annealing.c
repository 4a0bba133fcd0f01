// Simulated annealing: tries a neighbour of the current point, and moves there if it is faster or,
// less often as the budget runs out, if it is slower.
#include "base/mem.h"
#include "tune/strategy.h"

#include <math.h>

struct walker {
    struct point current;
    double ms;
};

static bool ask(struct search *search, struct point *point) {
    const struct walker *walker = search->state;
    return walker && search_fresh_neighbour(search, &walker->current, point);
}

static void tell(struct search *search, const struct point *point, double ms) {
    if (isinf(ms))
        return;
    struct walker *walker = search->state;
    // Slowness is a ratio, so that one temperature suits kernels of any length.
    const double temperature = search->settings.temperature * (1 - search->progress) + 1e-12;
    if (walker && rng_unit(&search->rng) >= exp(-log(ms / walker->ms) / temperature))
        return;
    if (!walker)
        walker = search->state = mem_alloc(1, sizeof *walker);
    *walker = (struct walker){*point, ms};
}

const struct strategy STRATEGY_ANNEALING = {.name = "annealing", .ask = ask, .tell = tell};
