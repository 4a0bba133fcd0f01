#include "base/mem.h"
#include "embedded.h"
#include "kernels/reduce/operator.h"
#include "model/params.h"

#include <inttypes.h>
#include <math.h>

struct scan {
    struct fold_data op;
    struct buffer *out;
};

static void scan_open(struct bench *bench) {
    struct scan *scan = bench->state;
    operator_open(&scan->op, bench);
    scan->out = bench_buffer(bench, "out", scan->op.size * bench->precision->bytes, BUFFER_OUTPUT);
}

static void scan_fill(struct bench *bench) {
    operator_fill(&((struct scan *)bench->state)->op, bench);
}

static void scan_plan(struct bench *bench, const json_t *params, struct plan *plan) {
    const struct scan *scan = bench->state;
    const struct fold_data *op = &scan->op;
    const bool cpu = field_is(params, PARAMS_VARIANT, "cpu"),
               chained = field_is(params, PARAMS_VARIANT, "chained");
    const uint64_t items = cpu ? 1 : field_size(params, "GROUP");
    const uint64_t span =
        cpu ? round_up(ceil_div(op->size, bench->device->compute_units *
                                              field_size(params, "GROUPS_PER_UNIT")),
                       64)
            : items * field_size(params, "ITEMS") * 4;
    const uint64_t groups = ceil_div(op->size, span),
                   words = groups * bench->precision->sum_bytes / 2;
    const double array = (double)(op->size * bench->precision->bytes),
                 input = array * (1 + op->fold.two_inputs);
    json_t *defines = json_deep_copy(params);
    json_object_del(defines, "GROUPS_PER_UNIT");
    field_set_size(defines, "EXCLUSIVE", field_flag(bench->problem, "exclusive"));
    field_set_size(defines, "COMMUTES", !json_object_get(bench->problem, "combine"));
    struct program *program = operator_program(op, bench, cpu ? CL_SCAN_CPU : CL_SCAN_GPU, defines);
    struct buffer *before = plan_scratch(plan, "carries", words * 4, bench->err);

    if (chained) {
        plan_add_launch(plan,
                        &(struct launch){.program = program,
                                         .kernel = "scan_clear",
                                         .groups = {ceil_div(words, items)},
                                         .items = {items},
                                         .bytes = (double)words * 4,
                                         ARGUMENTS(ARG_BUFFER(before), ARG_U64(words))},
                        bench->err);
    } else if (groups > 1) { // nothing follows the last span, so it needs no total
        plan_add_launch(
            plan,
            &(struct launch){.program = program,
                             .kernel = "scan_totals",
                             .groups = {groups - 1},
                             .items = {items},
                             .flops = (double)((groups - 1) * span),
                             .bytes = input * (double)((groups - 1) * span) / (double)op->size,
                             ARGUMENTS(ARG_BUFFER(op->x), ARG_BUFFER(op->y), ARG_U64(op->size),
                                       ARG_U64(span), ARG_BUFFER(before))},
            bench->err);
        plan_add_launch(plan,
                        &(struct launch){.program = program,
                                         .kernel = "scan_carries",
                                         .groups = {1},
                                         .items = {items},
                                         .flops = (double)groups,
                                         .bytes = (double)words * 4,
                                         ARGUMENTS(ARG_BUFFER(before), ARG_U64(groups - 1))},
                        bench->err);
    }
    plan_add_launch(
        plan,
        &(struct launch){.program = program,
                         .kernel = "scan",
                         .groups = {groups},
                         .items = {items},
                         .flops = (double)op->size,
                         .bytes = input + array,
                         ARGUMENTS(ARG_BUFFER(op->x), ARG_BUFFER(op->y), ARG_U64(op->size),
                                   ARG_U64(span), ARG_BUFFER(before), ARG_BUFFER(scan->out))},
        bench->err);
}

static void check_chunk(struct bench *bench, struct chunk *chunk, void *owner) {
    const struct scan *scan = owner;
    const struct fold_data *op = &scan->op;
    const struct precision *precision = bench->precision;
    const bool exclusive = field_flag(bench->problem, "exclusive");
    const union number *terms = operator_make_terms(op, bench, chunk);
    union number *got = chunk->room + (DATA_ROOMS - 1) * DATA_CHUNK,
                 running = op->before[chunk->first / DATA_CHUNK].value;
    double squares = op->before[chunk->first / DATA_CHUNK].squares;
    data_read(bench, scan->out, precision, chunk->first, chunk->count, got);
    for (size_t i = 0; i < chunk->count; i++) {
        const union number next = operator_combine(op, running, terms[i]),
                           want = exclusive ? running : next;
        running = next;
        squares += precision->integer ? 0 : terms[i].real * terms[i].real;
        // Only an element that could raise the largest error takes the slow way.
        const double off = got[i].real - want.real, largest = chunk->verdict.max_error;
        if (precision->integer ? got[i].whole == want.whole
                               : off * off <= largest * largest * squares ||
                                     fabs(off) <= largest * fabs(want.real) ||
                                     got[i].real == data_round(precision, want.real))
            continue;
        if (!operator_check(bench, &chunk->verdict,
                            label_of("out[%" PRIu64 "]", chunk->first + i).text, got[i], want,
                            squares))
            return;
    }
}

static void scan_check(struct bench *bench, struct verdict *verdict) {
    struct scan *scan = bench->state;
    verdict->tolerance = operator_tolerance(&scan->op, bench);
    verdict->tolerance += verdict->tolerance > 0 ? 2 * bench->precision->store_roundoff : 0;
    data_for_chunks(bench, scan->op.size, DATA_CHUNK, verdict, check_chunk, scan);
}

static void scan_close(struct bench *bench) {
    operator_close(&((struct scan *)bench->state)->op);
}

const struct kernel_ops KERNELS_SCAN = {
    .name = "scan",
    .sources = SOURCES(CL_OPERATOR, CL_SCAN_GPU, CL_SCAN_CPU),
    .has_exact = true,
    .state_bytes = sizeof(struct scan),
    .open = scan_open,
    .fill = scan_fill,
    .plan = scan_plan,
    .check = scan_check,
    .close = scan_close,
};
