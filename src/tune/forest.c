#include "tune/forest.h"

#include "base/mem.h"

#include <math.h>

enum { TREES = 64 };

// How often a split looks at twos, at a product, and at a single value.
static const double TWOS_ODDS = 0.2, PRODUCT_ODDS = 0.3, SINGLE_ODDS = 0.1;

// What a split looks at. Speed is seldom monotonic in one parameter: it often hangs on a single
// value, on how many twos divide it, or on the product of two, such as the sides of a work-group.
enum view { VIEW_VARIANT, VIEW_PLACE, VIEW_TWOS, VIEW_PRODUCT };

// Points go left where that lies in [low, high].
struct split {
    uint8_t view, first, second;
    float low, high;
};

struct tree_node {
    struct split split;
    uint32_t left; // the right child follows it; 0 for a leaf
    double value;
};

struct forest {
    const struct space *space;
    struct tree_node *nodes;
    size_t count, roots[TREES];
};

// A point as the splits see it.
struct features {
    uint16_t variant;
    float place[SPACE_MAX_PARAMETERS], size[SPACE_MAX_PARAMETERS], twos[SPACE_MAX_PARAMETERS];
};

struct grower {
    struct forest *forest;
    const struct features *points;
    const double *targets;
    struct rng *rng;
};

static struct features features_of(const struct space *space, const struct point *point) {
    struct features features = {.variant = point->variant};
    const struct variant *variant = &space->variants[point->variant];
    for (size_t i = 0; i < variant->parameter_count; i++) {
        const struct value value = variant->parameters[i].values[point->at[i]];
        const bool counts = value.kind == VALUE_INT && value.whole > 0;
        features.place[i] = point->at[i];
        features.size[i] = counts ? (float)value.whole : 0.5F;
        features.twos[i] = counts ? (float)__builtin_ctzll((uint64_t)value.whole) : -1;
    }
    return features;
}

static float feature_of(const struct features *point, struct split split) {
    switch (split.view) {
    case VIEW_PLACE:
        return point->place[split.first];
    case VIEW_TWOS:
        return point->twos[split.first];
    case VIEW_PRODUCT:
        return point->size[split.first] * point->size[split.second];
    default:
        return point->variant;
    }
}

static bool goes_left(const struct features *point, struct split split) {
    const float value = feature_of(point, split);
    return value >= split.low && value <= split.high;
}

// Gives the split a random cut; false where all the rows look alike to it.
static bool random_split(struct grower *grower, const size_t *rows, size_t count,
                         struct split *split) {
    float low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        const float value = feature_of(&grower->points[rows[i]], *split);
        low = MIN(low, value);
        high = MAX(high, value);
    }
    if (low == high)
        return false;
    const float share = 0.999F * (float)rng_unit(grower->rng);
    split->low = -INFINITY;
    split->high =
        split->view == VIEW_PRODUCT ? low * powf(high / low, share) : low + (high - low) * share;
    if (split->view == VIEW_PLACE && rng_unit(grower->rng) < SINGLE_ODDS)
        split->low = split->high =
            feature_of(&grower->points[rows[rng_below(grower->rng, count)]], *split);
    return split->low > -INFINITY || split->high < high;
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
    *best = (struct split){.view = VIEW_VARIANT};
    if (random_split(grower, rows, count, best))
        return true;
    const size_t features =
        grower->forest->space->variants[grower->points[*rows].variant].parameter_count;
    double best_gain = -INFINITY;
    const size_t start = rng_below(grower->rng, features);
    for (size_t i = 0; i < features; i++) {
        const double draw = rng_unit(grower->rng);
        struct split split = {.view = draw < TWOS_ODDS                  ? VIEW_TWOS
                                      : draw < TWOS_ODDS + PRODUCT_ODDS ? VIEW_PRODUCT
                                                                        : VIEW_PLACE,
                              .first = (uint8_t)((start + i) % features),
                              .second = (uint8_t)rng_below(grower->rng, features)};
        if (!random_split(grower, rows, count, &split))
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
    forest->space = space;
    struct features *features = mem_alloc(count, sizeof *features);
    for (size_t i = 0; i < count; i++)
        features[i] = features_of(space, &points[i]);
    struct grower grower = {.forest = forest, .points = features, .targets = targets, .rng = rng};
    size_t *rows = mem_alloc(count, sizeof *rows);
    for (size_t i = 0; i < count; i++)
        rows[i] = i;
    for (size_t tree = 0; tree < TREES; tree++) {
        forest->roots[tree] = forest->count++;
        grow(&grower, forest->roots[tree], rows, count);
    }
    free(rows);
    free(features);
    return forest;
}

void forest_free(struct forest *forest) {
    free(forest->nodes);
    free(forest);
}

void forest_predict(const struct forest *forest, const struct point *point, double *mean,
                    double *deviation) {
    const struct features features = features_of(forest->space, point);
    double sum = 0, squares = 0;
    for (size_t tree = 0; tree < TREES; tree++) {
        const struct tree_node *node = &forest->nodes[forest->roots[tree]];
        while (node->left)
            node = &forest->nodes[node->left + !goes_left(&features, node->split)];
        sum += node->value;
        squares += node->value * node->value;
    }
    *mean = sum / TREES;
    *deviation = sqrt(fmax(squares / TREES - *mean * *mean, 0));
}
