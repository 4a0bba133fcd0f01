// The device's ceilings, a problem for each figure. It needs no tuning: each space is so small that
// every run tries all of it.
#include "workload/peak.h"

#include "base/mem.h"
#include "base/units.h"
#include "workload/builtin.h"

#define ARITHMETIC_FIGURES "fp32 fp64 fp16 i32 tensor tensor_fp64"
#define HOST_FIGURES "upload download upload_pinned download_pinned latency"
#define FIGURES "all " ARITHMETIC_FIGURES " read write copy working_set local " HOST_FIGURES

enum peak_kind peak_kind_of(const char *figure) {
    return text_has_word(ARITHMETIC_FIGURES, figure) ? PEAK_ARITHMETIC
           : text_has_word(HOST_FIGURES, figure)     ? PEAK_HOST
           : text_equal(figure, "working_set")       ? PEAK_CACHES
                                                     : PEAK_MEMORY;
}

static const struct workload_option OPTIONS[] = {
    {"figure", "NAME", "one figure only, such as fp32, read or latency", FIGURES}, {0}};

#define WGMMA "nvidia == 90 and figure == 'tensor'"
#define GROUP                                                                                      \
    { "GROUP", "[1 if cpu else min(256, max_group)]", "0" }

static const struct parameter_spec ARITHMETIC[] = {
    GROUP,
    {"WIDTH", "[lanes] if cpu else [2] if figure == 'fp16' else [1]", "0"},
    {"CHAINS", "[12] if cpu else [8, 16]", "0"},
    {0},
};
static const struct parameter_spec TENSOR[] = {GROUP,
                                               {"WIDTH", "[64] if " WGMMA " else [4]", "0"},
                                               {"CHAINS", "[1] if " WGMMA " else [8]", "0"},
                                               {0}};
static const struct parameter_spec STREAM[] = {
    GROUP,
    {"WIDTH", "[16] if cpu else [4]", "0"},
    {"UNROLL", "[4] if figure == 'working_set' else [1, 4, 8] if cpu else [1, 2, 4]", "0"},
    {0},
};
static const struct parameter_spec LOCAL[] = {
    GROUP, {"WIDTH", "[lanes] if cpu else [4]", "0"}, {0}};

static const struct variant_spec VARIANTS[] = {
    {"arithmetic", NULL, "figure in ['fp32', 'fp64', 'fp16', 'i32']", ARITHMETIC, NULL, NULL, NULL},
    {"tensor", NULL, "figure in ['tensor', 'tensor_fp64']", TENSOR, NULL, NULL, NULL},
    {"stream", NULL, "figure in ['read', 'write', 'copy', 'working_set']", STREAM, NULL, NULL,
     NULL},
    {"local", NULL, "figure == 'local'", LOCAL, NULL, NULL, NULL},
    {"host", NULL,
     "figure in ['upload', 'download', 'upload_pinned', 'download_pinned', 'latency']", NULL, NULL,
     NULL, NULL},
    {0},
};

static void add_figure(json_t *problems, const char *figure, uint64_t bytes) {
    json_t *problem = field_append_object(problems);
    field_set_text(problem, "figure", figure);
    if (text_has_word("fp32 fp64 fp16 i32", figure))
        field_set_text(problem, "precision", figure);
    if (text_equal(figure, "tensor_fp64"))
        field_set_text(problem, "precision", "fp64");
    if (bytes)
        field_set_size(problem, "bytes", bytes);
}

static bool define(struct task *task, const json_t *options, const struct device *device,
                   size_t rung, struct error *err) {
    static const struct ladder LADDER = {
        {1 << 30, 1 << 28, 1 << 26, 1 << 24}, {1 << 29, 1 << 28, 1 << 26, 1 << 24}, 1 << 16};
    if (!option_choice(options, "figure", FIGURES, task->problem, err))
        return false;
    const struct label wanted = label_of("%s", field_text(task->problem, "figure"));
    uint64_t bytes = ladder_size(&LADDER, device, rung);
    while (++rung < LADDER_RUNGS &&
           (bytes >= device->max_alloc || bytes * 4 > device->global_bytes))
        bytes = ladder_size(&LADDER, device, rung);

    json_decref(task->problem);
    task->problem = json_array();
    char names[] = FIGURES, *rest = names + strlen("all ");
    for (const char *figure; (figure = strsep(&rest, " "));) {
        if (!text_equal(wanted.text, "all") && !text_equal(wanted.text, figure))
            continue;
        if (text_equal(figure, "working_set"))
            for (uint64_t set = 16 << 10; set <= MIN(bytes / 4, 64 << 20); set *= 4)
                add_figure(task->problem, figure, set);
        else if (text_has_word("read write copy", figure))
            add_figure(task->problem, figure, bytes);
        else
            add_figure(task->problem, figure, strstr(figure, "load") ? bytes / 8 : 0);
    }
    return true;
}

static struct cost cost(const json_t *problem) {
    const char *figure = field_text(problem, "figure");
    const double bytes = (double)field_size(problem, "bytes");
    const char *unit = text_equal(figure, "i32")                 ? "OP/s"
                       : peak_kind_of(figure) == PEAK_ARITHMETIC ? "FLOP/s"
                                                                 : "B/s";
    return (struct cost){.footprint = 2 * bytes,
                         .largest = bytes,
                         .rate_unit = text_equal(figure, "latency") ? NULL : unit};
}

static struct label describe(const json_t *problem) {
    if (field_is(problem, "figure", "working_set"))
        return label_of("read from %s", units_bytes(field_real(problem, "bytes")).text);
    return label_of("%s", field_text(problem, "figure"));
}

const struct workload WORKLOAD_PEAK = {
    .name = "peak",
    .summary = "the device's ceilings",
    .options = OPTIONS,
    .variants = VARIANTS,
    .define = define,
    .cost = cost,
    .describe = describe,
};
