#include "tune/surrogate.h"

#include "base/mem.h"
#include "tune/cholesky.h"

#include <math.h>
#include <string.h>

struct surrogate {
    struct covariance *covariance;
    size_t count, measured; // of the sites that it was fitted to
    double *factor;         // of their covariances
    double *coefficients;   // a mean is their product with its covariances to the measured sites
};

struct surrogate *surrogate_create(const struct space *space) {
    struct surrogate *model = mem_alloc(1, sizeof *model);
    model->covariance = covariance_create(space);
    return model;
}

void surrogate_free(struct surrogate *model) {
    covariance_free(model->covariance);
    free(model->factor);
    free(model->coefficients);
    free(model);
}

// The lower triangle of the sites' covariances, with the noise. The caller frees it.
static double *covariance_matrix(const struct covariance *covariance, const struct site *sites,
                                 size_t count) {
    double *matrix = mem_alloc(count * count, sizeof *matrix);
    struct batch_row *columns = mem_alloc(count, sizeof *columns);
    for (size_t first = 0; first < count; first += BATCH) {
        const size_t size = MIN(count - first, BATCH);
        covariance_compare(covariance, &sites[first], size, columns, first + size);
        for (size_t b = 0; b < size; b++)
            for (size_t column = 0; column <= first + b; column++)
                matrix[(first + b) * count + column] = columns[column].of[b];
    }
    free(columns);
    for (size_t i = 0; i < count; i++)
        matrix[i * count + i] += covariance_noise(covariance);
    return matrix;
}

void surrogate_fit(struct surrogate *model, const struct site *sites, size_t count,
                   const double *merits, size_t measured) {
    free(model->factor);
    free(model->coefficients);
    model->count = count;
    model->measured = measured;
    covariance_set_sites(model->covariance, sites, count);
    model->factor = covariance_matrix(model->covariance, sites, count);
    cholesky_factor(model->factor, count);
    model->coefficients = mem_alloc(measured, sizeof *merits);
    memcpy(model->coefficients, merits, measured * sizeof *merits);
    cholesky_solve(model->factor, count, measured, model->coefficients);
}

void surrogate_adapt(struct surrogate *model) {
    const size_t count = model->measured;
    const double *coefficients = model->coefficients;
    double *inverse = cholesky_invert(model->factor, model->count, count);
    double *pulls = mem_alloc(count * count, sizeof *pulls);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j <= i; j++) {
            const double pull = coefficients[i] * coefficients[j] - inverse[i * count + j];
            // A pair of two sites stands in the matrix twice, and a site with itself once.
            pulls[i * count + j] = i == j ? pull / 2 : pull;
        }
    covariance_learn(model->covariance, pulls, count);
    free(pulls);
    free(inverse);
}

// `rows` are the covariances of a batch.
static struct batch_row means_of(const struct surrogate *model, const struct batch_row *rows) {
    struct batch_row means = {0};
    for (size_t row = 0; row < model->measured; row++) {
        const float coefficient = (float)model->coefficients[row];
        for (size_t b = 0; b < BATCH; b++)
            means.of[b] += coefficient * rows[row].of[b];
    }
    return means;
}

void surrogate_predict_means(const struct surrogate *model, const struct site *sites, size_t count,
                             double *means) {
    struct batch_row *rows = mem_alloc(model->measured, sizeof *rows);
    for (size_t first = 0; first < count; first += BATCH) {
        const size_t size = MIN(count - first, BATCH);
        covariance_compare(model->covariance, &sites[first], size, rows, model->measured);
        const struct batch_row batch_means = means_of(model, rows);
        for (size_t b = 0; b < size; b++)
            means[first + b] = batch_means.of[b];
    }
    free(rows);
}

// How much of the variance of each site of a batch the fitted sites explain. This is forward
// substitution, which overwrites the batch's covariances.
static struct batch_row explained_variances(const struct surrogate *model, struct batch_row *rows) {
    struct batch_row explained = {0};
    for (size_t row = 0; row < model->count; row++) {
        const double *factors = &model->factor[row * model->count];
        struct batch_row rest = rows[row];
        for (size_t earlier = 0; earlier < row; earlier++) {
            const float factor = (float)factors[earlier];
#pragma GCC unroll 4
            for (size_t b = 0; b < BATCH; b++)
                rest.of[b] -= factor * rows[earlier].of[b];
        }
        for (size_t b = 0; b < BATCH; b++) {
            rest.of[b] /= (float)factors[row];
            explained.of[b] += rest.of[b] * rest.of[b];
        }
        rows[row] = rest;
    }
    return explained;
}

void surrogate_predict(const struct surrogate *model, const struct site *sites, size_t count,
                       struct prediction *predictions) {
    struct batch_row *rows = mem_alloc(model->count, sizeof *rows);
    for (size_t first = 0; first < count; first += BATCH) {
        const size_t size = MIN(count - first, BATCH);
        covariance_compare(model->covariance, &sites[first], size, rows, model->count);
        const struct batch_row means = means_of(model, rows);
        const struct batch_row explained = explained_variances(model, rows);
        for (size_t b = 0; b < size; b++) {
            const double variance =
                covariance_with_itself(model->covariance, &sites[first + b]) - explained.of[b];
            predictions[first + b].mean = means.of[b];
            predictions[first + b].deviation = sqrt(fmax(variance, 1e-6));
        }
    }
    free(rows);
}
