// Runs a user's kernel as its problem file describes it.
#include "base/mem.h"
#include "kernels/custom/values.h"
#include "kernels/harness.h"
#include "model/params.h"

#include <inttypes.h>
#include <unistd.h>

struct held {
    struct buffer *buffer;
    void *scalar, *want;
    uint64_t hash; // of a read-only vector
};

struct custom {
    struct t1 t1;
    struct held *held;
};

static void custom_open(struct bench *bench) {
    struct custom *custom = bench->state;
    struct t1 *t1 = &custom->t1;
    if (!t1_read(field_text(bench->input, "file"), t1, bench->err) ||
        !t1_read_kernels(t1, bench->err))
        return;
    custom->held = mem_alloc(t1->argument_count, sizeof *custom->held);
    if (!field_is(bench->input, "source_hash", label_of("%016" PRIx64, t1->hash).text))
        error_set(bench->err, ERROR_USAGE, "%s or its kernel was changed while clscope ran",
                  t1->path);
    for (size_t i = 0; i < t1->argument_count; i++) {
        const struct t1_argument *argument = &t1->arguments[i];
        if (argument->memory == T1_VECTOR)
            custom->held[i].buffer =
                bench_buffer(bench, argument->name.text, values_bytes(argument),
                             !argument->written    ? BUFFER_INPUT
                             : argument->fill.kind ? BUFFER_INOUT
                                                   : BUFFER_OUTPUT);
    }
}

// Parameters go before the source as #defines, where a value cannot turn into a compiler option.
static struct program *build(struct bench *bench, const struct t1_kernel *kernel, json_t *params,
                             const struct launch *launch) {
    const struct t1 *t1 = &((struct custom *)bench->state)->t1;
    struct text source = {0}, options = {0};
    json_object_del(params, *t1->space.variants[0].name ? PARAMS_VARIANT : "");
    text_add(&bench->options, text_get(&kernel->options));
    params_add_defines(&bench->options, params);
    for (size_t side = 0; t1->kernel_tuner && side < 3; side++) {
        field_set_size(params, label_of("block_size_%c", "xyz"[side]).text, launch->items[side]);
        field_set_size(params, label_of("grid_size_%c", "xyz"[side]).text, launch->groups[side]);
        field_set_size(params, "kernel_tuner", 1);
    }
    params_add_header(&source, params);
    text_add(&source, text_get(&kernel->source));
    text_add(&options, text_get(&kernel->options));
    // Drivers differ in how an option quotes a path, so the compiler is given "." instead.
    char *before = strstr(source.data, "#include") ? getcwd(NULL, 0) : NULL;
    if (before && chdir(t1->folder) == 0)
        text_add(&options, " -I .");
    bench_announce(bench, ACTIVITY_BUILD);
    struct program *program =
        program_get(bench->context, source.data, text_get(&options), &bench->log, bench->err);
    if (before && chdir(before) != 0)
        error_set(bench->err, ERROR_FAILED, "the working folder %s is gone", before);
    free(before);
    text_free(&source);
    text_free(&options);
    return program;
}

static size_t count_at(struct bench *bench, const struct space *space, const struct point *point,
                       const char *source, const char *place) {
    uint64_t count = 0;
    if (!bench->err->kind && !t1_count_at(space, point, source, place, &count, bench->err))
        bench->err->kind = ERROR_FAILED; // only this configuration is at fault
    return count;
}

static void plan_kernel(struct bench *bench, const struct t1_kernel *kernel,
                        const struct space *space, const struct point *point, struct plan *plan) {
    const struct custom *custom = bench->state;
    const struct t1 *t1 = &custom->t1;
    struct argument *arguments = mem_alloc(t1->argument_count, sizeof *arguments);
    for (size_t i = 0; i < t1->argument_count; i++) {
        const struct t1_argument *given = &t1->arguments[i];
        const size_t count = given->local_size ? count_at(bench, space, point, given->local_size,
                                                          "a local argument's Size")
                                               : 1;
        arguments[i] = (struct argument){custom->held[i].buffer, custom->held[i].scalar,
                                         count * given->type.bytes * given->type.lanes};
    }
    struct launch launch = {.kernel = field_text(kernel->spec, "KernelName"),
                            .arguments = arguments,
                            .argument_count = t1->argument_count,
                            .flops = field_real(bench->problem, "operations"),
                            .bytes = field_real(bench->problem, "bytes")};
    for (size_t side = 0; side < 3; side++) {
        launch.items[side] = count_at(bench, space, point, kernel->items[side], "LocalSize");
        launch.groups[side] =
            count_at(bench, space, point, kernel->groups[side], "the number of work-groups");
    }
    json_t *params = space_params(space, point);
    launch.program = build(bench, kernel, params, &launch);
    for (size_t side = 2; side > 0 && launch.groups[side] * launch.items[side] == 1; side--)
        launch.groups[side] = 0;
    plan_add_launch(plan, &launch, bench->err);
    json_decref(params);
    free(arguments);
}

static void custom_plan(struct bench *bench, const json_t *params, struct plan *plan) {
    struct t1 *t1 = &((struct custom *)bench->state)->t1;
    struct point point;
    const json_t *baseline = json_object_get(bench->input, "baseline");
    bool any_checked = false;
    for (size_t i = 0; i < t1->argument_count; i++)
        any_checked |= t1->arguments[i].checked;
    bench->verified = !any_checked || json_equal(baseline, params) ? "none"
                      : baseline                                   ? "baseline"
                                                                   : "reference";
    if (space_find(&t1->space, params, &point, bench->err))
        plan_kernel(bench, &t1->kernels[point.variant], &t1->space, &point, plan);
}

static void *download(struct bench *bench, struct buffer *buffer) {
    void *data = mem_alloc(buffer_bytes(buffer), 1);
    buffer_read(buffer, 0, buffer_bytes(buffer), data, bench->err);
    return data;
}

static void write_inputs(struct bench *bench, bool only_written) {
    struct custom *custom = bench->state;
    for (size_t i = 0; i < custom->t1.argument_count && !bench->err->kind; i++) {
        const struct t1_argument *argument = &custom->t1.arguments[i];
        struct held *held = &custom->held[i];
        if (!argument->fill.kind || (only_written && !argument->written))
            continue;
        void *data = values_make(bench, argument, &argument->fill, i);
        if (!held->buffer) {
            held->scalar = data;
            continue;
        }
        buffer_write(held->buffer, 0, values_bytes(argument), data, bench->err);
        held->hash = hash_bytes(0, data, values_bytes(argument));
        free(data);
    }
}

// What the reference kernel, or else the baseline configuration, leaves in the checked vectors.
static void run_reference(struct bench *bench) {
    struct custom *custom = bench->state;
    struct t1 *t1 = &custom->t1;
    struct plan plan = {.context = bench->context};
    if (t1->reference.spec)
        plan_kernel(bench, &t1->reference, &t1->reference_space, &(struct point){0}, &plan);
    else
        custom_plan(bench, json_object_get(bench->input, "baseline"), &plan);
    bench_announce(bench, ACTIVITY_REFERENCE);
    for (size_t i = 0; i < t1->argument_count; i++)
        if (custom->held[i].buffer && !t1->arguments[i].fill.kind)
            buffer_poison(custom->held[i].buffer, bench->err);
    struct timing timing;
    plan_run(&plan, 0, &timing, bench->err);
    plan_release(&plan);
    for (size_t i = 0; i < t1->argument_count; i++) {
        if (custom->held[i].buffer)
            buffer_check_guards(custom->held[i].buffer, bench->err);
        if (t1->arguments[i].checked && !custom->held[i].want)
            custom->held[i].want = download(bench, custom->held[i].buffer);
    }
    if (bench->err->kind && t1->reference.spec)
        error_set(bench->err, ERROR_USAGE, "the reference kernel fails: %s", bench->err->message);
    else if (bench->err->kind)
        error_prefix(bench->err, "the baseline, %s",
                     field_label(json_object_get(bench->input, "baseline")).text);
    write_inputs(bench, true);
}

static void custom_fill(struct bench *bench) {
    struct custom *custom = bench->state;
    write_inputs(bench, false);
    bool lacking = false;
    for (size_t i = 0; i < custom->t1.argument_count; i++) {
        const struct t1_argument *argument = &custom->t1.arguments[i];
        if (argument->reference.kind)
            custom->held[i].want = values_make(bench, argument, &argument->reference, i);
        lacking |= argument->checked && !argument->reference.kind;
    }
    if (lacking && !bench->err->kind)
        run_reference(bench);
}

static void custom_check(struct bench *bench, struct verdict *verdict) {
    const struct custom *custom = bench->state;
    for (size_t i = 0; i < custom->t1.argument_count && !bench->err->kind; i++) {
        const struct t1_argument *argument = &custom->t1.arguments[i];
        const struct held *held = &custom->held[i];
        if (!held->buffer || (argument->written && !argument->checked))
            continue;
        void *got = download(bench, held->buffer);
        // A spoilt input would otherwise be blamed on the next candidate.
        if (argument->checked)
            values_compare(bench, argument, got, held->want, verdict);
        else if (!bench->err->kind && hash_bytes(0, got, values_bytes(argument)) != held->hash)
            error_set(bench->err, ERROR_WRONG, "the kernel changed %s, which is ReadOnly",
                      argument->name.text);
        free(got);
    }
}

static void custom_close(struct bench *bench) {
    struct custom *custom = bench->state;
    for (size_t i = 0; custom->held && i < custom->t1.argument_count; i++) {
        free(custom->held[i].scalar);
        free(custom->held[i].want);
    }
    free(custom->held);
    t1_release(&custom->t1);
}

const struct kernel_ops KERNELS_CUSTOM = {
    .name = "custom",
    .state_bytes = sizeof(struct custom),
    .open = custom_open,
    .fill = custom_fill,
    .plan = custom_plan,
    .check = custom_check,
    .close = custom_close,
};
