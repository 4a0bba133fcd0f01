// A user's own kernel, from a T1 file.
#include "base/mem.h"
#include "formats/t1.h"
#include "workload/workload.h"

#include <inttypes.h>
#include <math.h>

static bool find_initial(struct t1 *t1, struct error *err) {
    struct space *space = &t1->space;
    bool found = space_repair(space, &t1->initial);
    while (!found && t1->initial.variant + 1U < space->variant_count) {
        t1->initial = (struct point){.variant = (uint16_t)(t1->initial.variant + 1)};
        found = space_repair(space, &t1->initial);
    }
    struct rng rng = rng_make(0);
    if (found ||
        (space_count(space, err) && space->size > 0 && space_random(space, &rng, &t1->initial)))
        return true;
    if (!err->kind)
        error_set(err, ERROR_USAGE,
                  "no configuration meets its conditions and this device's limits");
    error_prefix(err, "%s", t1->path);
    return false;
}

static bool describe_buffers(const struct t1 *t1, struct task *task) {
    double bytes = 0, footprint = 0, largest = 0;
    bool needs_baseline = false;
    for (const struct t1_argument *at = t1->arguments; at < t1->arguments + t1->argument_count;
         at++) {
        const double size = at->memory == T1_VECTOR
                                ? (double)at->size * (double)(at->type.bytes * at->type.lanes)
                                : 0;
        bytes += size;
        footprint += at->written ? 2 * size : size;
        largest = fmax(largest, size);
        needs_baseline |= at->checked && !at->reference.kind && !t1->reference.spec;
    }
    field_set_real(task->problem, "bytes", bytes);
    field_set_real(task->problem, "footprint", footprint);
    field_set_real(task->problem, "largest", largest);
    return needs_baseline;
}

static bool define_whole(struct task *task, struct t1 *t1, const struct device *device,
                         struct error *err) {
    double operations;
    if (!t1_read_kernels(t1, err) || !t1_limit(t1, device, err) || !find_initial(t1, err) ||
        json_object_set_new(task->input, "search", t1_search(t1, err)) != 0)
        return false;
    const json_t *spec = t1->kernels[0].spec;
    if (!t1_constant(t1, json_object_get(spec, "Operations"), "KernelSpecification.Operations",
                     &operations, err)) {
        error_prefix(err, "%s", t1->path);
        return false;
    }
    field_set_text(task->problem, "kernel", t1_name(t1));
    json_object_set(task->problem, "size", json_object_get(spec, "ProblemSize"));
    field_set_real(task->problem, "operations", operations);
    field_set_text(task->input, "source_hash", label_of("%016" PRIx64, t1->hash).text);
    if (describe_buffers(t1, task))
        json_object_set_new(task->input, "baseline", space_params(&t1->space, &t1->initial));
    return true;
}

static bool define(struct task *task, const json_t *options, const struct device *device,
                   size_t rung, struct error *err) {
    (void)rung;
    struct t1 t1;
    const bool ok = t1_read(field_text(options, "file"), &t1, err) &&
                    (field_flag(options, "count") || define_whole(task, &t1, device, err));
    field_set_text(task->input, "file", t1.path);
    t1_release(&t1);
    return ok;
}

static bool make_space(const struct task *task, const struct device *device, struct space *space,
                       struct point *initial, struct error *err) {
    struct t1 t1;
    const bool only_counted = !json_object_get(task->input, "source_hash");
    bool ok = t1_read(field_text(task->input, "file"), &t1, err);
    if (ok && only_counted && !space_count(&t1.space, err))
        error_prefix(err, "%s", t1.path);
    ok = ok && (only_counted ? !err->kind
                             : t1_read_kernels(&t1, err) && t1_limit(&t1, device, err) &&
                                   find_initial(&t1, err));
    *space = t1.space;
    *initial = t1.initial;
    t1.space = (struct space){0};
    t1_release(&t1);
    return ok;
}

static struct cost cost(const json_t *problem) {
    const double operations = fmax(field_real(problem, "operations"), 0);
    return (struct cost){.flops = operations,
                         .bytes = fmax(field_real(problem, "bytes"), 0),
                         .footprint = fmax(field_real(problem, "footprint"), 0),
                         .largest = fmax(field_real(problem, "largest"), 0),
                         .rate_unit = operations > 0 ? "FLOP/s" : "B/s"};
}

static struct label describe(const json_t *problem) {
    const json_t *size = json_object_get(problem, "size");
    struct label sides = size ? field_label(size) : (struct label){""};
    for (char *at = sides.text; (at = strchr(at, ' '));)
        *at = 'x';
    return label_of("%s%s%s", field_text(problem, "kernel"), size ? " " : "", sides.text);
}

const struct workload WORKLOAD_CUSTOM = {
    .name = "custom",
    .summary = "a kernel of your own, from a T1 file",
    .tunable = true,
    .define = define,
    .cost = cost,
    .describe = describe,
    .space = make_space,
};
