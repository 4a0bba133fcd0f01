// The inputs and the check of `gemm`.
//
// Every element is checked through a random projection: C r must be alpha A (B r) + beta C0 r,
// which costs n^2 instead of n^3, and is exact on exact data. On real data a few rows are also
// multiplied out, since a projection averages the errors of a row.
//
// Halves hold every whole number only up to 2048, and the sums of a long K would pass that. In
// their exact data, the last steps of k therefore repeat the steps before them with A negated, and
// cancel them. No product is zero, so a kernel that misses one still gets a wrong sum.
#include "workload/gemm.h"
#include "base/mem.h"
#include "embedded.h"
#include "kernels/data.h"
#include "kernels/gemm/product.h"

#include <inttypes.h>
#include <math.h>

enum { DIRECT_PRODUCTS = 1 << 24 };
// 2048 is over six standard deviations of a sum of so many exact products.
enum { MOST_STEPS_IN_HALVES = 1 << 14 };
// A right element of C stays below this multiple of its typical size.
enum { MOST_DEVIATIONS = 8 };

struct gemm {
    struct product product;
    uint64_t m, n, k;
    struct stream a, b, c;
    uint64_t cancelling_steps;
    double *projected; // [batch][m]
};

static bool stores_halves(const struct device_task *task) {
    return task->precision->bytes == 2;
}

static double weight_of(const struct device_task *task, uint64_t column) {
    return (double)(256 + rng_at(task->seed, column) % 256);
}

static double element_of(const struct gemm *gemm, const struct operand *operand, uint64_t batch,
                         uint64_t line, uint64_t step) {
    const bool is_a = operand == &gemm->product.a;
    const bool cancels = step >= gemm->k - gemm->cancelling_steps;
    const uint64_t drawn = cancels ? step - gemm->cancelling_steps : step;
    const uint64_t index = operand->k_fast ? line * gemm->k + drawn : drawn * operand->lines + line;
    const double value =
        data_at(is_a ? &gemm->a : &gemm->b, batch * operand->lines * gemm->k + index);
    return cancels && is_a ? -value : value;
}

static void gemm_open(struct device_task *task) {
    struct gemm *gemm = task->state;
    const struct gemm_problem problem = gemm_problem_of(&task->problem);
    const uint64_t m = problem.m;
    const uint64_t n = problem.n;
    const uint64_t k = problem.k;
    const uint64_t batch = problem.batch;
    const uint64_t bytes = batch * task->precision->bytes;
    gemm->m = m;
    gemm->n = n;
    gemm->k = k;
    gemm->product =
        (struct product){.a = {.buffer = device_task_buffer(task, "A", m * k * bytes, BUFFER_INPUT),
                               .lines = m,
                               .k_fast = !problem.a_transposed},
                         .b = {.buffer = device_task_buffer(task, "B", k * n * bytes, BUFFER_INPUT),
                               .lines = n,
                               .k_fast = problem.b_transposed},
                         .c = device_task_buffer(task, "C", m * n * bytes,
                                                 problem.beta != 0 ? BUFFER_INOUT : BUFFER_OUTPUT),
                         .k = k,
                         .batch = batch};
    gemm->projected = mem_alloc(batch * m, sizeof *gemm->projected);
}

static void project(struct device_task *task, uint64_t batch, double *b_weighted) {
    struct gemm *gemm = task->state;
    const struct product *product = &gemm->product;
    memset(b_weighted, 0, gemm->k * sizeof *b_weighted);
    for (uint64_t column = 0; column < gemm->n; column++) {
        const double weight = weight_of(task, column);
        for (uint64_t step = 0; step < gemm->k; step++)
            b_weighted[step] += element_of(gemm, &product->b, batch, column, step) * weight;
    }
    for (uint64_t row = 0; row < gemm->m; row++) {
        double sum = 0, old = 0;
        for (uint64_t step = 0; step < gemm->k; step++)
            sum += element_of(gemm, &product->a, batch, row, step) * b_weighted[step];
        for (uint64_t column = 0; product->beta != 0 && column < gemm->n; column++)
            old += data_at(&gemm->c, (batch * gemm->m + row) * gemm->n + column) *
                   weight_of(task, column);
        gemm->projected[batch * gemm->m + row] = product->alpha * sum + product->beta * old;
    }
}

static void write_chunk(struct device_task *task, struct chunk *chunk, void *owner) {
    const struct gemm *gemm = task->state;
    const struct operand *operand = owner;
    const uint64_t columns = operand->k_fast ? gemm->k : operand->lines;
    const uint64_t rows = operand->k_fast ? operand->lines : gemm->k;
    for (size_t i = 0; i < chunk->count; i++) {
        const uint64_t at = chunk->first + i;
        const uint64_t column = at % columns, row = at / columns % rows;
        const uint64_t line = operand->k_fast ? row : column;
        const uint64_t step = operand->k_fast ? column : row;
        chunk->room[i].real = element_of(gemm, operand, at / columns / rows, line, step);
    }
    data_write(task, operand->buffer, task->precision, chunk->first, chunk->count, chunk->room);
}

// Where no step cancels, an operand is just its stream, which is quicker to write.
static void write_operands(struct device_task *task) {
    struct gemm *gemm = task->state;
    struct product *product = &gemm->product;
    if (gemm->cancelling_steps == 0) {
        data_write_stream(task, product->a.buffer, &gemm->a);
        data_write_stream(task, product->b.buffer, &gemm->b);
        return;
    }
    const uint64_t per_line = product->batch * gemm->k;
    data_for_chunks(task, gemm->m * per_line, DATA_CHUNK, NULL, write_chunk, &product->a);
    data_for_chunks(task, gemm->n * per_line, DATA_CHUNK, NULL, write_chunk, &product->b);
}

static uint64_t cancelling_steps_of(const struct device_task *task, uint64_t k) {
    const bool could_round =
        task->data == DATA_EXACT && stores_halves(task) && k > MOST_STEPS_IN_HALVES;
    return could_round ? (k - MOST_STEPS_IN_HALVES) / 2 : 0;
}

static void gemm_fill(struct device_task *task) {
    struct gemm *gemm = task->state;
    struct product *product = &gemm->product;
    const struct gemm_problem problem = gemm_problem_of(&task->problem);
    product->alpha = problem.alpha;
    product->beta = problem.beta;
    if (task->data == DATA_EXACT) {
        product->alpha = product->alpha == 1 ? 1 : -1;
        product->beta = product->beta == 0 ? 0 : 3;
    }
    gemm->a = data_stream(task, 0);
    gemm->b = data_stream(task, 1);
    gemm->c = data_stream(task, 2);
    gemm->cancelling_steps = cancelling_steps_of(task, gemm->k);
    write_operands(task);
    if (product->beta != 0)
        data_write_stream(task, product->c, &gemm->c);
    double *b_weighted = mem_alloc(gemm->k, sizeof *b_weighted);
    for (uint64_t batch = 0; batch < product->batch; batch++) {
        device_task_announce(task, ACTIVITY_PREPARE);
        project(task, batch, b_weighted);
    }
    free(b_weighted);
}

static void gemm_plan(struct device_task *task, const struct settings *params, struct plan *plan) {
    product_plan(task, params, ((struct gemm *)task->state)->product, plan);
}

// The size that an element of C typically has. Below its least normal value, a half is rounded as
// coarsely as that value. No factor that `gemm` takes leaves the range of a wider type.
static double scale_of(const struct device_task *task) {
    const struct gemm *gemm = task->state;
    const double square = task->data == DATA_EXACT ? 2.5 : 1.0 / 3; // the mean, of an input
    const double scale = hypot(gemm->product.alpha * square * sqrt((double)gemm->k),
                               gemm->product.beta * sqrt(square));
    return stores_halves(task) ? fmax(scale, LEAST_NORMAL_HALF) : scale;
}

static bool may_overflow(const struct device_task *task) {
    return stores_halves(task) && MOST_DEVIATIONS * scale_of(task) > LARGEST_HALF;
}

// An infinite half is right where the product is within the tolerance of overflowing.
static bool compare_element(const struct device_task *task, struct accuracy *accuracy, double got,
                            double want, double scale) {
    if (got == data_round(task->precision, want))
        return true;
    const bool overflowed = stores_halves(task) && isinf(got);
    const double bounded = overflowed ? copysign(LARGEST_HALF, got) : got;
    return accuracy_add(accuracy, bounded, want, fmax(scale, fabs(want)));
}

// Holds a row against its own product. Exact data gives exactly the rounded sum.
static void check_row(struct device_task *task, uint64_t index, union number *got,
                      struct accuracy *accuracy) {
    const struct gemm *gemm = task->state;
    const struct product *product = &gemm->product;
    const uint64_t batch = index / gemm->m, row = index % gemm->m;
    const double scale = scale_of(task);
    for (uint64_t column = 0; column < gemm->n; column++) {
        if (column % DATA_CHUNK == 0)
            data_read(task, product->c, task->precision, index * gemm->n + column,
                      MIN(DATA_CHUNK, gemm->n - column), got);
        if (task->err->kind)
            return;
        double want = 0;
        for (uint64_t step = 0; step < gemm->k; step++)
            want += element_of(gemm, &product->a, batch, row, step) *
                    element_of(gemm, &product->b, batch, column, step);
        want = product->alpha * want + product->beta * data_at(&gemm->c, index * gemm->n + column);
        const double value = got[column % DATA_CHUNK].real;
        if (!compare_element(task, accuracy, value, want, scale))
            data_report_wrong(
                task,
                label_of("C[%" PRIu64 "][%" PRIu64 "] of product %" PRIu64, row, column, batch)
                    .text,
                value, want);
    }
}

// Each row of the device's C under the weights. A row with an infinite element gets INFINITY,
// whatever the signs, so that only a NaN in the row gives NaN.
static double *project_results(struct device_task *task, union number *got) {
    const struct gemm *gemm = task->state;
    const uint64_t rows = gemm->product.batch * gemm->m, total = rows * gemm->n;
    double *sums = mem_alloc(rows, sizeof *sums);
    for (uint64_t at = 0, row = 0, column = 0; at < total && !task->err->kind; at++) {
        if (at % DATA_CHUNK == 0)
            data_read(task, gemm->product.c, task->precision, at, MIN(DATA_CHUNK, total - at), got);
        const double value = got[at % DATA_CHUNK].real;
        sums[row] += isinf(value) ? INFINITY : value * weight_of(task, column);
        if (++column == gemm->n) {
            column = 0;
            row++;
        }
    }
    return sums;
}

static double norm_of_weights(const struct device_task *task, uint64_t columns) {
    double squares = 0;
    for (uint64_t column = 0; column < columns; column++)
        squares += weight_of(task, column) * weight_of(task, column);
    return sqrt(squares);
}

// A projection only points at a row. The row's own product decides, and names the element.
static void gemm_check(struct device_task *task, struct accuracy *accuracy) {
    const struct gemm *gemm = task->state;
    const uint64_t rows = gemm->product.batch * gemm->m;
    const bool is_real = task->data == DATA_REAL;
    if (is_real)
        accuracy->tolerance =
            data_tolerance(task, (double)gemm->k) + 2 * task->precision->store_roundoff;
    union number *got = mem_alloc(DATA_CHUNK, sizeof *got);
    double *sums = project_results(task, got);
    const double products = (double)(rows * gemm->n) * (double)gemm->k;
    const uint64_t direct_every = 1 + (uint64_t)(products / DIRECT_PRODUCTS);
    const double allowed =
        3 * accuracy->tolerance * scale_of(task) * norm_of_weights(task, gemm->n);
    for (uint64_t row = 0; row < rows && !task->err->kind; row++) {
        const bool agrees = fabs(sums[row] - gemm->projected[row]) <= allowed;
        const bool is_out_of_range = isinf(sums[row]) && may_overflow(task);
        const bool is_sampled = is_real && (rows - 1 - row) % direct_every == 0;
        if ((!agrees && !is_out_of_range) || is_sampled)
            check_row(task, row, got, accuracy);
    }
    free(sums);
    free(got);
}

static void gemm_close(struct device_task *task) {
    free(((struct gemm *)task->state)->projected);
}

const struct kernel_ops KERNELS_GEMM = {
    .name = "gemm",
    .sources = SOURCES(CL_GEMM_COMMON, CL_GEMM_PACK, CL_GEMM_TILES, CL_GEMM_LANES, CL_GEMM_DOUBLES,
                       CL_GEMM_GPU, CL_GEMM_HALVES, CL_GEMM_TENSOR, CL_GEMM_HOPPER, CL_GEMM_CPU,
                       CL_GEMM_ALIGN, CL_HOPPER, CL_GEMM_MAPS, CL_GEMM_BULK, CL_GEMM_BULK_HALVES,
                       CL_GEMM_BULK_DOUBLES),
    .has_exact = true,
    .state_bytes = sizeof(struct gemm),
    .open = gemm_open,
    .fill = gemm_fill,
    .plan = gemm_plan,
    .check = gemm_check,
    .close = gemm_close,
};
