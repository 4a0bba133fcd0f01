#include "tune/covariance.h"

#include "base/mem.h"
#include "tune/traits.h"

#include <math.h>

static const float CONSTANT_VARIANCE = 1;
static const float HINT_WEIGHT = 0.3F;
static const double LEAST_NOISE = 1e-3; // keeps the matrix well conditioned
static const double USUAL_NOISE = 0.04;
// A few dozen trials cannot settle every weight, so those of traits are held near the usual ones.
static const double TRAIT_SPREAD = 0.6;
static const double STEP_LENGTH = 0.15;
static const double SLOPE_MEMORY = 0.9;

// A positive number that is learned. Its logarithm has a normal prior.
struct weight {
    double value, usual, spread;
    double slope;       // of the log likelihood, by the value
    double mean_square; // of recent slopes, by the logarithm
};

struct variant_model {
    struct traits traits;
    struct weight weights[MOST_TRAITS];
};

// A value that a parameter has at one or more of the model's sites. Sites share few of them, so a
// distance is summed from these parts, each of which is worked out once.
struct part {
    uint16_t variant, place;
    size_t first_trait, end_trait; // those of the parameter
};

// One of the sites that others are compared with.
struct fitted_site {
    struct site site;
    size_t parts[SPACE_MAX_PARAMETERS], part_count; // one for each parameter that has traits
};

struct covariance {
    struct variant_model *variants;
    size_t variant_count;
    struct weight signal, noise;
    size_t steps;

    struct fitted_site *sites;
    struct part *parts;
    size_t part_count;
    size_t hint_count; // later hints are zero at all of the sites
};

struct batch {
    int32_t variants[BATCH];
    struct batch_row levels[MOST_TRAITS];
    struct batch_row hints[MOST_HINTS];
    struct batch_row *distances; // from each of the model's parts
};

static struct weight weight_around(double usual, double spread) {
    return (struct weight){.value = usual, .usual = usual, .spread = spread};
}

struct covariance *covariance_create(const struct space *space) {
    struct covariance *model = mem_alloc(1, sizeof *model);
    model->variant_count = space->variant_count;
    model->variants = mem_alloc(space->variant_count, sizeof *model->variants);
    for (size_t v = 0; v < space->variant_count; v++) {
        struct variant_model *variant = &model->variants[v];
        traits_describe(&space->variants[v], &variant->traits);
        for (size_t t = 0; t < variant->traits.count; t++)
            variant->weights[t] = weight_around(variant->traits.items[t].weight, TRAIT_SPREAD);
    }
    model->signal = weight_around(1, 1);
    model->noise = weight_around(USUAL_NOISE, 1);
    return model;
}

void covariance_free(struct covariance *model) {
    free(model->sites);
    free(model->parts);
    for (size_t v = 0; v < model->variant_count; v++)
        traits_release(&model->variants[v].traits);
    free(model->variants);
    free(model);
}

static float level_of(const struct trait *trait, const struct point *point) {
    return trait->levels[point->at[trait->parameter]];
}

static float square(float value) {
    return value * value;
}

// Between `level` and each of a batch's levels of that trait.
static struct batch_row differences(const struct trait *trait, float level,
                                    const struct batch_row *levels) {
    struct batch_row result;
    if (trait->is_choice) {
        // Unrolled whole, this loop would become branches rather than vector code.
#pragma GCC unroll 4
        for (size_t b = 0; b < BATCH; b++)
            result.of[b] = level != levels->of[b] ? 1.0F : 0.0F;
        return result;
    }
    for (size_t b = 0; b < BATCH; b++)
        result.of[b] = square(level - levels->of[b]);
    return result;
}

// The likeness of two sites is the square of this: a rational quadratic kernel. Its long tail lets
// one parameter's effect carry over to points that differ in several others.
static float nearness(float distance) {
    return 1 / (1 + distance / 2);
}

// `levels` are those of a batch. The result means nothing for its sites of other variants.
static struct batch_row distances_from(const struct covariance *model, const struct part *part,
                                       const struct batch_row *levels) {
    const struct variant_model *variant = &model->variants[part->variant];
    struct batch_row distances = {0};
    for (size_t t = part->first_trait; t < part->end_trait; t++) {
        const struct trait *trait = &variant->traits.items[t];
        const float weight = (float)variant->weights[t].value;
        const struct batch_row apart = differences(trait, trait->levels[part->place], &levels[t]);
        for (size_t b = 0; b < BATCH; b++)
            distances.of[b] += weight * apart.of[b];
    }
    return distances;
}

// The caller frees the batch's distances.
static struct batch make_batch(const struct covariance *model, const struct site *sites,
                               size_t count) {
    struct batch batch = {0};
    for (size_t b = 0; b < count; b++) {
        const struct traits *traits = &model->variants[sites[b].point.variant].traits;
        batch.variants[b] = sites[b].point.variant;
        for (size_t t = 0; t < traits->count; t++)
            batch.levels[t].of[b] = level_of(&traits->items[t], &sites[b].point);
        for (size_t h = 0; h < MOST_HINTS; h++)
            batch.hints[h].of[b] = sites[b].hints[h];
    }
    batch.distances = mem_alloc(model->part_count, sizeof *batch.distances);
    for (size_t p = 0; p < model->part_count; p++)
        batch.distances[p] = distances_from(model, &model->parts[p], batch.levels);
    return batch;
}

// Between each site of the batch and one that was set. It is zero across variants.
static struct batch_row nearnesses(const struct covariance *model, const struct fitted_site *fitted,
                                   const struct batch *batch) {
    float distances[BATCH] = {0};
    for (size_t p = 0; p < fitted->part_count; p++) {
        const struct batch_row *from_part = &batch->distances[fitted->parts[p]];
#pragma GCC unroll 4
        for (size_t b = 0; b < BATCH; b++)
            distances[b] += from_part->of[b];
    }
    for (size_t h = 0; h < model->hint_count; h++)
        for (size_t b = 0; b < BATCH; b++)
            distances[b] += HINT_WEIGHT * square(fitted->site.hints[h] - batch->hints[h].of[b]);
    const int32_t variant = fitted->site.point.variant;
    struct batch_row result;
    for (size_t b = 0; b < BATCH; b++) {
        const float is_comparable = batch->variants[b] == variant ? 1.0F : 0.0F;
        result.of[b] = is_comparable * nearness(distances[b]);
    }
    return result;
}

static struct batch_row covariances(const struct covariance *model,
                                    const struct fitted_site *fitted, const struct batch *batch) {
    const struct batch_row near = nearnesses(model, fitted, batch);
    const float signal = (float)model->signal.value;
    struct batch_row result;
    for (size_t b = 0; b < BATCH; b++)
        result.of[b] = CONSTANT_VARIANCE + signal * square(near.of[b]);
    for (size_t h = 0; h < model->hint_count; h++)
        for (size_t b = 0; b < BATCH; b++)
            result.of[b] += fitted->site.hints[h] * batch->hints[h].of[b];
    return result;
}

// Gives the site `row` its next part, which an earlier site may have already.
static void add_part(struct covariance *model, size_t row, struct part part) {
    struct fitted_site *fitted = &model->sites[row];
    size_t found = model->part_count;
    for (size_t i = 0; i < row && found == model->part_count; i++) {
        const struct fitted_site *earlier = &model->sites[i];
        if (earlier->site.point.variant == part.variant &&
            model->parts[earlier->parts[fitted->part_count]].place == part.place)
            found = earlier->parts[fitted->part_count];
    }
    if (found == model->part_count)
        *MEM_PUSH(model->parts, model->part_count) = part;
    fitted->parts[fitted->part_count] = found;
    fitted->part_count++;
}

static void add_site(struct covariance *model, size_t row, const struct site *site) {
    const struct point *point = &site->point;
    const struct traits *traits = &model->variants[point->variant].traits;
    model->sites[row].site = *site;
    size_t first_trait = 0;
    for (size_t t = 0; t < traits->count; t++) {
        const size_t parameter = traits->items[t].parameter;
        if (t + 1 < traits->count && traits->items[t + 1].parameter == parameter)
            continue;
        add_part(model, row,
                 (struct part){.variant = point->variant,
                               .place = point->at[parameter],
                               .first_trait = first_trait,
                               .end_trait = t + 1});
        first_trait = t + 1;
    }
    for (size_t h = model->hint_count; h < MOST_HINTS; h++)
        if (site->hints[h] != 0)
            model->hint_count = h + 1;
}

void covariance_set_sites(struct covariance *model, const struct site *sites, size_t count) {
    free(model->sites);
    free(model->parts);
    model->sites = mem_alloc(count, sizeof *model->sites);
    model->parts = NULL;
    model->part_count = 0;
    model->hint_count = 0;
    for (size_t row = 0; row < count; row++)
        add_site(model, row, &sites[row]);
}

void covariance_compare(const struct covariance *model, const struct site *sites, size_t count,
                        struct batch_row *rows, size_t row_count) {
    const struct batch batch = make_batch(model, sites, count);
    for (size_t row = 0; row < row_count; row++)
        rows[row] = covariances(model, &model->sites[row], &batch);
    free(batch.distances);
}

double covariance_with_itself(const struct covariance *model, const struct site *site) {
    double variance = CONSTANT_VARIANCE + model->signal.value;
    for (size_t h = 0; h < model->hint_count; h++)
        variance += site->hints[h] * site->hints[h];
    return variance;
}

double covariance_noise(const struct covariance *model) {
    return model->noise.value + LEAST_NOISE;
}

static float sum_of_products(const struct batch_row *one, const struct batch_row *other) {
    float sum = 0;
    for (size_t b = 0; b < BATCH; b++)
        sum += one->of[b] * other->of[b];
    return sum;
}

// `by_distance` is the slope by each distance of the batch from this part.
static void pull_traits(struct covariance *model, const struct part *part,
                        const struct batch *batch, const struct batch_row *by_distance) {
    struct variant_model *variant = &model->variants[part->variant];
    for (size_t t = part->first_trait; t < part->end_trait; t++) {
        const struct trait *trait = &variant->traits.items[t];
        const struct batch_row apart =
            differences(trait, trait->levels[part->place], &batch->levels[t]);
        variant->weights[t].slope += sum_of_products(by_distance, &apart);
    }
}

// The batch is of the `size` sites from `first` on, and each is paired with all up to itself.
// A distance is a sum of parts, so the slopes are gathered by part before they go to the traits.
static void pull_batch(struct covariance *model, const double *pulls, size_t count, size_t first,
                       size_t size) {
    struct site sites[BATCH];
    for (size_t b = 0; b < size; b++)
        sites[b] = model->sites[first + b].site;
    const struct batch batch = make_batch(model, sites, size);
    struct batch_row *by_part = mem_alloc(model->part_count, sizeof *by_part);
    for (size_t column = 0; column < first + size; column++) {
        const struct fitted_site *fitted = &model->sites[column];
        const struct batch_row near = nearnesses(model, fitted, &batch);
        struct batch_row by_distance = {0};
        for (size_t b = MAX(column, first) - first; b < size; b++) {
            const double by_signal = pulls[(first + b) * count + column] * square(near.of[b]);
            model->signal.slope += by_signal;
            by_distance.of[b] = (float)(-by_signal * model->signal.value * near.of[b]);
        }
        for (size_t p = 0; p < fitted->part_count; p++)
            for (size_t b = 0; b < BATCH; b++)
                by_part[fitted->parts[p]].of[b] += by_distance.of[b];
    }
    for (size_t p = 0; p < model->part_count; p++)
        pull_traits(model, &model->parts[p], &batch, &by_part[p]);
    free(by_part);
    free(batch.distances);
}

// Climbs the posterior by RMSProp, whose steps have about one length whatever the slope's scale.
static void step(struct weight *weight, size_t steps) {
    const double prior_slope =
        log(weight->usual / weight->value) / (weight->spread * weight->spread);
    const double slope = weight->slope * weight->value + prior_slope;
    weight->mean_square = SLOPE_MEMORY * weight->mean_square + (1 - SLOPE_MEMORY) * slope * slope;
    const double typical_square = weight->mean_square / (1 - pow(SLOPE_MEMORY, (double)steps));
    weight->value *= exp(STEP_LENGTH * slope / sqrt(typical_square + 0.1));
    weight->slope = 0;
}

void covariance_learn(struct covariance *model, const double *pulls, size_t count) {
    for (size_t first = 0; first < count; first += BATCH)
        pull_batch(model, pulls, count, first, MIN(count - first, BATCH));
    for (size_t i = 0; i < count; i++)
        model->noise.slope += pulls[i * count + i];
    model->steps++;
    step(&model->signal, model->steps);
    step(&model->noise, model->steps);
    for (size_t v = 0; v < model->variant_count; v++)
        for (size_t t = 0; t < model->variants[v].traits.count; t++)
            step(&model->variants[v].weights[t], model->steps);
}
