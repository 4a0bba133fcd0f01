// The inputs and the check of `gemm`.
//
// Every element is checked through a random projection: C r must be alpha A (B r) + beta C0 r,
// which costs n^2 instead of n^3, and is exact on exact data. On real data a few rows are also
// multiplied out, since a projection averages the errors of a row.
#include "base/mem.h"
#include "embedded.h"
#include "kernels/data.h"
#include "kernels/gemm/product.h"

#include <inttypes.h>
#include <math.h>

enum { DIRECT_PRODUCTS = 1 << 24 };

struct gemm {
    struct product product;
    uint64_t m, n, k;
    struct stream a, b, c;
    double *projected; // [batch][m]
};

static double weight_of(const struct bench *bench, uint64_t column) {
    return (double)(256 + rng_at(bench->seed, column) % 256);
}

static double element_of(const struct gemm *gemm, const struct operand *operand, uint64_t batch,
                         uint64_t line, uint64_t step) {
    return data_at(operand == &gemm->product.a ? &gemm->a : &gemm->b,
                   batch * operand->lines * gemm->k +
                       (operand->k_fast ? line * gemm->k + step : step * operand->lines + line));
}

static void gemm_open(struct bench *bench) {
    struct gemm *gemm = bench->state;
    const uint64_t m = gemm->m = field_size(bench->problem, "m");
    const uint64_t n = gemm->n = field_size(bench->problem, "n");
    const uint64_t k = gemm->k = field_size(bench->problem, "k");
    const uint64_t batch = field_size(bench->problem, "batch"),
                   bytes = batch * bench->precision->bytes;
    const char *transpose = field_text(bench->problem, "transpose");
    gemm->product = (struct product){
        .a = {bench_buffer(bench, "A", m * k * bytes, BUFFER_INPUT), m, transpose[0] == 'n'},
        .b = {bench_buffer(bench, "B", k * n * bytes, BUFFER_INPUT), n, transpose[1] == 't'},
        .c = bench_buffer(bench, "C", m * n * bytes,
                          field_flag(bench->problem, "beta") ? BUFFER_INOUT : BUFFER_OUTPUT),
        .k = k,
        .batch = batch};
    gemm->projected = mem_alloc(batch * m, sizeof *gemm->projected);
}

static void project(struct bench *bench, uint64_t batch, double *b_weighted) {
    struct gemm *gemm = bench->state;
    const struct product *product = &gemm->product;
    memset(b_weighted, 0, gemm->k * sizeof *b_weighted);
    for (uint64_t column = 0; column < gemm->n; column++) {
        const double weight = weight_of(bench, column);
        for (uint64_t step = 0; step < gemm->k; step++)
            b_weighted[step] += element_of(gemm, &product->b, batch, column, step) * weight;
    }
    for (uint64_t row = 0; row < gemm->m; row++) {
        double sum = 0, old = 0;
        for (uint64_t step = 0; step < gemm->k; step++)
            sum += element_of(gemm, &product->a, batch, row, step) * b_weighted[step];
        for (uint64_t column = 0; product->beta != 0 && column < gemm->n; column++)
            old += data_at(&gemm->c, (batch * gemm->m + row) * gemm->n + column) *
                   weight_of(bench, column);
        gemm->projected[batch * gemm->m + row] = product->alpha * sum + product->beta * old;
    }
}

static void gemm_fill(struct bench *bench) {
    struct gemm *gemm = bench->state;
    struct product *product = &gemm->product;
    product->alpha = field_real(bench->problem, "alpha");
    product->beta = field_real(bench->problem, "beta");
    if (bench->data == DATA_EXACT) {
        product->alpha = product->alpha == 1 ? 1 : -1;
        product->beta = product->beta == 0 ? 0 : 3;
    }
    gemm->a = data_stream(bench, 0);
    gemm->b = data_stream(bench, 1);
    gemm->c = data_stream(bench, 2);
    data_write_stream(bench, product->a.buffer, &gemm->a);
    data_write_stream(bench, product->b.buffer, &gemm->b);
    if (product->beta != 0)
        data_write_stream(bench, product->c, &gemm->c);
    double *b_weighted = mem_alloc(gemm->k, sizeof *b_weighted);
    for (uint64_t batch = 0; batch < product->batch; batch++) {
        bench_announce(bench, ACTIVITY_PREPARE);
        project(bench, batch, b_weighted);
    }
    free(b_weighted);
}

static void gemm_plan(struct bench *bench, const json_t *params, struct plan *plan) {
    product_plan(bench, params, ((struct gemm *)bench->state)->product, plan);
}

// The size that an element of C typically has.
static double scale_of(const struct bench *bench) {
    const struct gemm *gemm = bench->state;
    const double square = bench->data == DATA_EXACT ? 2.5 : 1.0 / 3; // the mean, of an input
    return hypot(gemm->product.alpha * square * sqrt((double)gemm->k),
                 gemm->product.beta * sqrt(square));
}

// Holds a row against its own product. Exact data gives exactly the rounded sum.
static void check_row(struct bench *bench, uint64_t index, union number *got,
                      struct verdict *verdict) {
    const struct gemm *gemm = bench->state;
    const struct product *product = &gemm->product;
    const uint64_t batch = index / gemm->m, row = index % gemm->m;
    const double scale = scale_of(bench);
    for (uint64_t column = 0; column < gemm->n && !bench->err->kind; column++) {
        if (column % DATA_CHUNK == 0)
            data_read(bench, product->c, bench->precision, index * gemm->n + column,
                      MIN(DATA_CHUNK, gemm->n - column), got);
        double want = 0;
        for (uint64_t step = 0; step < gemm->k; step++)
            want += element_of(gemm, &product->a, batch, row, step) *
                    element_of(gemm, &product->b, batch, column, step);
        want = product->alpha * want + product->beta * data_at(&gemm->c, index * gemm->n + column);
        const double value = got[column % DATA_CHUNK].real;
        if (value != data_round(bench->precision, want) &&
            !verdict_add(verdict, value, want, fmax(scale, fabs(want))))
            data_report_wrong(
                bench,
                label_of("C[%" PRIu64 "][%" PRIu64 "] of product %" PRIu64, row, column, batch)
                    .text,
                value, want);
    }
}

static void gemm_check(struct bench *bench, struct verdict *verdict) {
    const struct gemm *gemm = bench->state;
    const uint64_t rows = gemm->product.batch * gemm->m, total = rows * gemm->n;
    if (bench->data == DATA_REAL)
        verdict->tolerance =
            data_tolerance(bench, (double)gemm->k) + 2 * bench->precision->store_roundoff;
    union number *got = mem_alloc(DATA_CHUNK, sizeof *got);
    double *sums = mem_alloc(rows, sizeof *sums), norm = 0;
    for (uint64_t column = 0; column < gemm->n; column++)
        norm += weight_of(bench, column) * weight_of(bench, column);
    for (uint64_t at = 0, row = 0, column = 0; at < total && !bench->err->kind; at++) {
        if (at % DATA_CHUNK == 0)
            data_read(bench, gemm->product.c, bench->precision, at, MIN(DATA_CHUNK, total - at),
                      got);
        sums[row] += got[at % DATA_CHUNK].real * weight_of(bench, column);
        if (++column == gemm->n) {
            column = 0;
            row++;
        }
    }
    // A projection only points at a row. The row's own product decides, and names the element.
    const uint64_t direct_every = 1 + (uint64_t)((double)total * (double)gemm->k / DIRECT_PRODUCTS);
    const double allowed = verdict->tolerance * scale_of(bench) * sqrt(norm) * 3;
    for (uint64_t row = 0; row < rows && !bench->err->kind; row++)
        if (!(fabs(sums[row] - gemm->projected[row]) <= allowed) ||
            (bench->data == DATA_REAL && (rows - 1 - row) % direct_every == 0))
            check_row(bench, row, got, verdict);
    free(sums);
    free(got);
}

static void gemm_close(struct bench *bench) {
    free(((struct gemm *)bench->state)->projected);
}

const struct kernel_ops KERNELS_GEMM = {
    .name = "gemm",
    .sources = SOURCES(CL_GEMM_COMMON, CL_GEMM_PACK, CL_GEMM_TILES, CL_GEMM_LANES, CL_GEMM_DOUBLES,
                       CL_GEMM_GPU, CL_GEMM_HALVES, CL_GEMM_TENSOR, CL_GEMM_HOPPER, CL_GEMM_CPU),
    .has_exact = true,
    .state_bytes = sizeof(struct gemm),
    .open = gemm_open,
    .fill = gemm_fill,
    .plan = gemm_plan,
    .check = gemm_check,
    .close = gemm_close,
};
