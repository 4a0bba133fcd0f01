#include "kernels/peak/peak.h"

#include "workload/peak.h"

#include "embedded.h"

static const struct kernel_ops *family_of(const struct bench *bench) {
    return ((const struct peak *)bench->state)->family;
}

static void peak_open(struct bench *bench) {
    struct peak *peak = bench->state;
    peak->figure = field_text(bench->problem, "figure");
    peak->family =
        peak_kind_of(peak->figure) == PEAK_ARITHMETIC || text_equal(peak->figure, "local")
            ? &FAMILY_COMPUTE
            : &FAMILY_MEMORY;
    peak->family->open(bench);
}

static void peak_fill(struct bench *bench) {
    family_of(bench)->fill(bench);
}

static void peak_plan(struct bench *bench, const json_t *params, struct plan *plan) {
    family_of(bench)->plan(bench, params, plan);
}

static void peak_check(struct bench *bench, struct verdict *verdict) {
    family_of(bench)->check(bench, verdict);
}

static void peak_close(struct bench *bench) {
    host_block_release(&((struct peak *)bench->state)->host);
}

const struct kernel_ops KERNELS_PEAK = {
    .name = "peak",
    .sources = SOURCES(CL_PEAK_COMPUTE, CL_PEAK_STREAM),
    .state_bytes = sizeof(struct peak),
    .open = peak_open,
    .fill = peak_fill,
    .plan = peak_plan,
    .check = peak_check,
    .close = peak_close,
};
