#include "kernels/harness.h"

#include "base/mem.h"
#include "base/rng.h"
#include "embedded.h"
#include "model/params.h"

#include <math.h>

struct harness *harness_open(const struct device *device, activity_listener *listener, void *owner,
                             struct error *err) {
    listener(owner, ACTIVITY_PROBE, -1);
    struct context *context = context_open(device, err);
    if (!context)
        return NULL;
    struct harness *harness = mem_alloc(1, sizeof *harness);
    *harness = (struct harness){
        .device = *device, .context = context, .listener = listener, .owner = owner, .item = -1};
    return harness;
}

static void close_bench(struct harness *harness) {
    struct bench *bench = harness->bench;
    if (!bench)
        return;
    if (bench->ops->close)
        bench->ops->close(bench);
    for (size_t i = 0; i < bench->buffer_count; i++) {
        buffer_free(bench->buffers[i].buffer);
        buffer_free(bench->buffers[i].pristine);
    }
    json_decref(bench->problem);
    json_decref(bench->input);
    text_free(&bench->options);
    text_free(&bench->log);
    free(bench->buffers);
    free(bench->state);
    free(bench);
    harness->bench = NULL;
}

void harness_close(struct harness *harness) {
    if (!harness)
        return;
    close_bench(harness);
    context_close(harness->context);
    free(harness);
}

struct context *harness_context(struct harness *harness) {
    return harness->context;
}

void harness_announce(struct harness *harness, enum activity activity) {
    harness->listener(harness->owner, activity, harness->item);
}

void bench_announce(struct bench *bench, enum activity activity) {
    harness_announce(bench->harness, activity);
}

static uint64_t key_of(const json_t *request) {
    static const char *const PARTS[] = {"workload", "problem", "input", "seed"};
    uint64_t key = 0;
    for (size_t i = 0; i < COUNT_OF(PARTS); i++)
        key = field_hash(key, json_object_get(request, PARTS[i]));
    return key;
}

struct bench *harness_bench(struct harness *harness, const json_t *request, struct error *err) {
    const struct kernel_ops *ops = kernels_find(field_text(request, "workload"));
    if (!ops)
        error_set(err, ERROR_FAILED, "the worker has no kernels for '%s'",
                  field_text(request, "workload"));
    if (!ops || err->kind)
        return NULL;
    if (harness->bench && harness->bench_key == key_of(request)) {
        harness->bench->err = err;
        harness->bench->screening = harness->bench->round_trips = false;
        return harness->bench;
    }
    harness_announce(harness, ACTIVITY_PREPARE);
    close_bench(harness);
    struct bench *bench = harness->bench = mem_alloc(1, sizeof *bench);
    harness->bench_key = key_of(request);
    *bench = (struct bench){.harness = harness,
                            .context = harness->context,
                            .device = &harness->device,
                            .ops = ops,
                            .problem = json_incref(json_object_get(request, "problem")),
                            .input = json_incref(json_object_get(request, "input")),
                            .seed = field_size(request, "seed"),
                            .verified = "reference",
                            .state = mem_alloc(1, ops->state_bytes),
                            .err = err};
    bench->precision = precision_of(bench->problem);
    ops->open(bench);
    return err->kind ? NULL : bench;
}

void harness_finish(struct harness *harness, json_t *reply, const struct error *err) {
    struct bench *bench = harness->bench;
    harness->item = -1;
    if (!bench)
        return;
    field_set_text(reply, "build_options", text_get(&bench->options));
    if (bench->log.length)
        field_set_text(reply, "log", bench->log.data);
    text_free(&bench->log);
    if (err->kind && bench->data == DATA_NONE)
        close_bench(harness);
}

struct buffer *bench_buffer(struct bench *bench, const char *name, uint64_t bytes,
                            enum buffer_role role) {
    struct held_buffer *held = MEM_PUSH(bench->buffers, bench->buffer_count);
    held->role = role;
    held->buffer = buffer_create(bench->context, name, bytes, bench->err);
    if (role == BUFFER_INOUT)
        held->pristine = buffer_create(bench->context, name, bytes, bench->err);
    return held->buffer;
}

struct program *bench_program(struct bench *bench, const char *const *sources, json_t *defines) {
    struct text source = {0}, options = {0};
    text_addf(&source, "%s%s", CL_COMMON, CL_NVIDIA);
    for (; *sources; sources++)
        text_add(&source, *sources);
    text_addf(&options, "-DPRECISION_%s -DNVIDIA=%zu", bench->precision->name,
              (size_t)bench->device->nvidia_arch);
    json_object_del(defines, PARAMS_VARIANT);
    params_add_defines(&options, defines);
    if (field_flag(defines, "RELAXED"))
        text_add(&options, " -cl-fast-relaxed-math");
    if (field_size(defines, "REGISTERS"))
        text_addf(&options, " -cl-nv-maxrregcount=%zu", (size_t)field_size(defines, "REGISTERS"));
    if (!strstr(text_get(&bench->options), options.data))
        text_join(&bench->options, "\n", options.data);
    bench_announce(bench, ACTIVITY_BUILD);
    struct program *program =
        program_get(bench->context, source.data, options.data, &bench->log, bench->err);
    text_free(&source);
    text_free(&options);
    json_decref(defines);
    return program;
}

void bench_load(struct bench *bench, enum data_kind data) {
    data = bench->ops->has_exact ? data : DATA_REAL;
    if (bench->err->kind || bench->data == data)
        return;
    bench_announce(bench, ACTIVITY_PREPARE);
    bench->data = data;
    bench->known_good = 0;
    bench->ops->fill(bench);
    for (size_t i = 0; i < bench->buffer_count; i++)
        if (bench->buffers[i].pristine)
            buffer_copy(bench->buffers[i].pristine, bench->buffers[i].buffer, bench->err);
    if (bench->err->kind)
        bench->data = DATA_NONE;
}

void bench_plan(struct bench *bench, const json_t *params, struct plan *plan) {
    plan_release(plan);
    plan->context = bench->context;
    text_free(&bench->options);
    if (bench->err->kind)
        return;
    bench_announce(bench, ACTIVITY_BUILD);
    bench->ops->plan(bench, params, plan);
}

struct timing bench_pass(struct bench *bench, struct plan *plan, unsigned flags) {
    for (size_t i = 0; i < bench->buffer_count; i++)
        if (bench->buffers[i].pristine)
            buffer_copy(bench->buffers[i].buffer, bench->buffers[i].pristine, bench->err);
    struct timing timing;
    plan_run(plan, flags, &timing, bench->err);
    return timing;
}

static uint64_t hash_outputs(struct bench *bench) {
    enum { CHUNK = 4 << 20 };
    uint8_t *chunk = mem_alloc(CHUNK, 1);
    uint64_t hash = 0;
    for (size_t i = 0; i < bench->buffer_count; i++) {
        struct buffer *buffer = bench->buffers[i].buffer;
        const size_t bytes = bench->buffers[i].role == BUFFER_INPUT ? 0 : buffer_bytes(buffer);
        for (size_t at = 0; at < bytes; at += CHUNK)
            if (buffer_read(buffer, at, MIN(CHUNK, bytes - at), chunk, bench->err))
                hash = hash_bytes(hash, chunk, MIN(CHUNK, bytes - at));
    }
    free(chunk);
    return hash;
}

struct timing bench_checked_pass(struct bench *bench, struct plan *plan, unsigned flags,
                                 enum activity activity, struct verdict *verdict) {
    struct error *err = bench->err;
    *verdict = (struct verdict){NAN, NAN};
    if (err->kind)
        return (struct timing){NAN, NAN};
    bench_announce(bench, activity);
    for (size_t i = 0; i < bench->buffer_count; i++)
        if (bench->buffers[i].role == BUFFER_OUTPUT)
            buffer_poison(bench->buffers[i].buffer, err);
    for (size_t i = 0; i < plan->scratch_count; i++)
        buffer_poison(plan->scratch[i], err);
    bench->plan = plan;
    bench->witnessed = flags & PLAN_WITNESS;
    const struct timing timing = bench_pass(bench, plan, flags | PLAN_WHOLE);
    if (err->kind)
        return timing;

    bench_announce(bench, ACTIVITY_VERIFY);
    for (size_t i = 0; i < bench->buffer_count; i++)
        buffer_check_guards(bench->buffers[i].buffer, err);
    for (size_t i = 0; i < plan->scratch_count; i++)
        buffer_check_guards(plan->scratch[i], err);
    // On exact data every right kernel gives the same bits, so from the second on a hash will do.
    const uint64_t hash =
        bench->data == DATA_EXACT && bench->screening && !err->kind ? hash_outputs(bench) : 0;
    if (!err->kind)
        *verdict = (struct verdict){0, 0};
    if (!err->kind && (!hash || hash != bench->known_good))
        bench->ops->check(bench, verdict);
    if (!err->kind)
        bench->known_good = hash;
    return timing;
}
