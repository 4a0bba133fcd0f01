#include "base/mem.h"
#include "embedded.h"
#include "kernels/reduce/operator.h"

#include <inttypes.h>

struct reduce {
    struct fold_data op;
    struct buffer *result, *index;
    bool argmax;
};

static void reduce_open(struct bench *bench) {
    struct reduce *reduce = bench->state;
    operator_open(&reduce->op, bench);
    reduce->argmax = field_is(bench->problem, "op", "argmax");
    reduce->result = bench_buffer(bench, "result", bench->precision->sum_bytes, BUFFER_OUTPUT);
    reduce->index = bench_buffer(bench, "index", sizeof(uint64_t), BUFFER_OUTPUT);
}

static void reduce_fill(struct bench *bench) {
    operator_fill(&((struct reduce *)bench->state)->op, bench);
}

static void reduce_plan(struct bench *bench, const json_t *params, struct plan *plan) {
    const struct reduce *reduce = bench->state;
    const struct fold_data *op = &reduce->op;
    const uint64_t items = MAX(field_size(params, "GROUP"), 1);
    const uint64_t block =
        items * field_size(params, "WIDTH") * field_size(params, items > 1 ? "UNROLL" : "STREAMS");
    const uint64_t wanted = bench->device->compute_units * field_size(params, "GROUPS_PER_UNIT");
    const uint64_t groups = MAX(MIN(wanted, op->size / block), 1);
    json_t *defines = json_deep_copy(params);
    json_object_del(defines, "GROUPS_PER_UNIT"); // the same program serves every value
    field_set_size(defines, "GROUP", items);
    field_set_size(defines, "ARGMAX", reduce->argmax);
    struct program *program = operator_program(op, bench, CL_REDUCE, defines);
    const uint64_t partial_bytes = groups * (reduce->argmax ? 16 : bench->precision->sum_bytes);
    struct buffer *partials = plan_scratch(plan, "partials", partial_bytes, bench->err);
    plan_add_launch(plan,
                    &(struct launch){.program = program,
                                     .kernel = "reduce",
                                     .groups = {groups},
                                     .items = {items},
                                     .flops = (double)op->size,
                                     .bytes = (double)(op->size * bench->precision->bytes *
                                                       (1U + op->fold.two_inputs)),
                                     ARGUMENTS(ARG_BUFFER(op->x), ARG_BUFFER(op->y),
                                               ARG_U64(op->size), ARG_BUFFER(partials))},
                    bench->err);
    plan_add_launch(
        plan,
        &(struct launch){.program = program,
                         .kernel = "reduce_finish",
                         .groups = {1},
                         .items = {items},
                         .flops = (double)groups,
                         .bytes = (double)partial_bytes,
                         ARGUMENTS(ARG_BUFFER(partials), ARG_U32(groups),
                                   ARG_BUFFER(reduce->result), ARG_BUFFER(reduce->index))},
        bench->err);
}

static void reduce_check(struct bench *bench, struct verdict *verdict) {
    const struct reduce *reduce = bench->state;
    const struct partial want = reduce->op.before[ceil_div(reduce->op.size, DATA_CHUNK)];
    union number got = {0};
    uint64_t index = 0;
    data_read(bench, reduce->result,
              bench->precision->bytes == 2 ? precision_find("fp32") : bench->precision, 0, 1, &got);
    verdict->tolerance = operator_tolerance(&reduce->op, bench);
    operator_check(bench, verdict, "the result", got, want.value, want.squares);
    if (reduce->argmax && buffer_read(reduce->index, 0, sizeof index, &index, bench->err) &&
        index != want.index)
        error_set(bench->err, ERROR_WRONG, "the index is %" PRIu64 ", but should be %" PRIu64,
                  index, want.index);
}

static void reduce_close(struct bench *bench) {
    operator_close(&((struct reduce *)bench->state)->op);
}

const struct kernel_ops KERNELS_REDUCE = {
    .name = "reduce",
    .sources = SOURCES(CL_OPERATOR, CL_REDUCE),
    .has_exact = true,
    .state_bytes = sizeof(struct reduce),
    .open = reduce_open,
    .fill = reduce_fill,
    .plan = reduce_plan,
    .check = reduce_check,
    .close = reduce_close,
};
