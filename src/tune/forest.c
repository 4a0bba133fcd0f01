#include "tune/forest.h"

#include "base/mem.h"

#include <math.h>

static double knob(const char *n, double d) {
    const char *v = getenv(n);
    return v ? atof(v) : d;
}
enum { TREES = 24, VARIANT_FEATURE = SPACE_MAX_PARAMETERS };

// Points go left where their feature is in [low, high].
struct split {
    uint16_t feature, low, high;
};

struct tree_node {
    struct split split;
    uint32_t left; // the right child follows it; 0 for a leaf
    double value;
};

struct forest {
    struct tree_node *nodes;
    size_t count, roots[TREES];
};

struct grower {
    struct forest *forest;
    const struct point *points;
    const double *targets;
    size_t features;
    struct rng *rng;
    double share, equal;
};

static uint16_t feature_of(const struct point *point, size_t feature) {
    return feature == VARIANT_FEATURE ? point->variant : point->at[feature];
}

static bool goes_left(const struct point *point, struct split split) {
    const uint16_t value = feature_of(point, split.feature);
    return value >= split.low && value <= split.high;
}

// A random cut of one feature: a threshold, or a single value, since speed is seldom monotonic in a
// parameter. False where all the rows agree on it.
static bool random_split(struct grower *grower, const size_t *rows, size_t count,
                         struct split *split) {
    uint16_t low = UINT16_MAX, high = 0;
    for (size_t i = 0; i < count; i++) {
        low = MIN(low, feature_of(&grower->points[rows[i]], split->feature));
        high = MAX(high, feature_of(&grower->points[rows[i]], split->feature));
    }
    if (low == high)
        return false;
    split->low = 0;
    split->high = (uint16_t)(low + rng_below(grower->rng, (size_t)(high - low)));
    if (rng_unit(grower->rng) < grower->equal)
        split->low = split->high =
            feature_of(&grower->points[rows[rng_below(grower->rng, count)]], split->feature);
    return true;
}

static double gain_of(const struct grower *grower, const size_t *rows, size_t count,
                      struct split split) {
    double sums[2] = {0}, counts[2] = {0};
    for (size_t i = 0; i < count; i++) {
        const bool left = goes_left(&grower->points[rows[i]], split);
        sums[left] += grower->targets[rows[i]];
        counts[left]++;
    }
    return sums[0] * sums[0] / counts[0] + sums[1] * sums[1] / counts[1];
}

static bool choose_split(struct grower *grower, const size_t *rows, size_t count,
                         struct split *best) {
    // The other features mean different things in different variants.
    *best = (struct split){.feature = VARIANT_FEATURE};
    if (random_split(grower, rows, count, best))
        return true;
    double best_gain = -INFINITY;
    const size_t start = rng_below(grower->rng, grower->features);
    for (size_t i = 0; i < grower->features; i++) {
        struct split split = {.feature = (uint16_t)((start + i) % grower->features)};
        if ((isfinite(best_gain) && rng_unit(grower->rng) > grower->share) ||
            !random_split(grower, rows, count, &split))
            continue;
        const double gain = gain_of(grower, rows, count, split);
        *best = gain > best_gain ? split : *best;
        best_gain = fmax(gain, best_gain);
    }
    return isfinite(best_gain);
}

static void grow(struct grower *grower, size_t index, size_t *rows, size_t count) {
    struct forest *forest = grower->forest;
    struct tree_node *node = &forest->nodes[index];
    for (size_t i = 0; i < count; i++)
        node->value += grower->targets[rows[i]] / (double)count;
    if (count < 2 || !choose_split(grower, rows, count, &node->split))
        return;
    size_t left = 0;
    for (size_t i = 0; i < count; i++)
        if (goes_left(&grower->points[rows[i]], node->split)) {
            const size_t row = rows[i];
            rows[i] = rows[left];
            rows[left++] = row;
        }
    node->left = (uint32_t)forest->count;
    forest->count += 2;
    grow(grower, node->left, rows, left);
    grow(grower, node->left + 1, rows + left, count - left);
}

struct forest *forest_fit(const struct space *space, const struct point *points,
                          const double *targets, size_t count, struct rng *rng) {
    struct forest *forest = mem_alloc(1, sizeof *forest);
    forest->nodes = mem_alloc(2 * count * TREES, sizeof *forest->nodes);
    struct grower grower = {.forest = forest,
                            .points = points,
                            .targets = targets,
                            .rng = rng,
                            .share = knob("SHARE", 1),
                            .equal = knob("EQ", 0.3)};
    for (size_t v = 0; v < space->variant_count; v++)
        grower.features = MAX(grower.features, space->variants[v].parameter_count);
    size_t *rows = mem_alloc(count, sizeof *rows);
    for (size_t i = 0; i < count; i++)
        rows[i] = i;
    for (size_t tree = 0; tree < TREES; tree++) {
        forest->roots[tree] = forest->count++;
        grow(&grower, forest->roots[tree], rows, count);
    }
    free(rows);
    return forest;
}

void forest_free(struct forest *forest) {
    free(forest->nodes);
    free(forest);
}

void forest_predict(const struct forest *forest, const struct point *point, double *mean,
                    double *deviation) {
    double sum = 0, squares = 0;
    for (size_t tree = 0; tree < TREES; tree++) {
        const struct tree_node *node = &forest->nodes[forest->roots[tree]];
        while (node->left)
            node = &forest->nodes[node->left + !goes_left(point, node->split)];
        sum += node->value;
        squares += node->value * node->value;
    }
    *mean = sum / TREES;
    *deviation = sqrt(fmax(squares / TREES - *mean * *mean, 0));
}
