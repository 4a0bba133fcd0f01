#include "probe/plan.h"

#include "base/clock.h"
#include "base/mem.h"
#include "probe/cl.h"

#include <math.h>

static void set_argument(cl_kernel kernel, const struct launch *launch, size_t index,
                         struct error *err) {
    const struct argument *given = &launch->arguments[index];
    const cl_int code =
        given->buffer
            ? clSetKernelArg(kernel, (cl_uint)index, sizeof(cl_mem), &given->buffer->inner)
            : clSetKernelArg(kernel, (cl_uint)index, given->bytes, given->value);
    cl_check(code, "clSetKernelArg", label_of("argument %zu of %s", index + 1, launch->kernel).text,
             err);
}

void plan_add_launch(struct plan *plan, const struct launch *launch, struct error *err) {
    if (err->kind)
        return;
    cl_int code;
    cl_kernel kernel = clCreateKernel(launch->program->handle, launch->kernel, &code);
    if (!cl_check(code, "clCreateKernel", launch->kernel, err))
        return;
    struct command *command = MEM_PUSH(plan->commands, plan->count);
    *command = (struct command){.kernel = kernel, .flops = launch->flops, .bytes = launch->bytes};
    TEXT_COPY(command->name, launch->kernel);
    TEXT_COPY(command->layer, launch->layer ? launch->layer : "");
    for (size_t side = 0; side < 3 && launch->groups[side]; side++) {
        command->local[side] = MAX(launch->items[side], 1);
        command->global[side] = launch->groups[side] * command->local[side];
        command->dimensions++;
    }
    for (size_t i = 0; i < launch->argument_count; i++)
        set_argument(kernel, launch, i, err);
    // Some drivers abort on this instead of refusing it.
    cl_ulong local_bytes = 0;
    clGetKernelWorkGroupInfo(kernel, plan->context->id, CL_KERNEL_LOCAL_MEM_SIZE,
                             sizeof local_bytes, &local_bytes, NULL);
    const struct device *device = &plan->context->device;
    if (!err->kind && !device->nvidia_arch && local_bytes > device->local_bytes)
        error_set(err, ERROR_UNSUPPORTED, "%s needs %zu bytes of local memory; the device has %zu",
                  launch->kernel, (size_t)local_bytes, (size_t)device->local_bytes);
}

void plan_add_transfer(struct plan *plan, struct transfer transfer, struct error *err) {
    if (err->kind)
        return;
    struct command *command = MEM_PUSH(plan->commands, plan->count);
    *command = (struct command){
        .transfer = transfer, .beside = transfer.beside, .bytes = (double)transfer.buffer->bytes};
    TEXT_COPY(command->name, transfer.to_device ? "upload" : "download");
}

struct buffer *plan_scratch(struct plan *plan, const char *name, uint64_t bytes,
                            struct error *err) {
    for (size_t i = 0; i < plan->scratch_count; i++)
        if (text_equal(plan->scratch[i]->name, name) && plan->scratch[i]->bytes == bytes)
            return plan->scratch[i];
    struct buffer *buffer = buffer_create(plan->context, name, bytes, err);
    if (buffer)
        *MEM_PUSH(plan->scratch, plan->scratch_count) = buffer;
    return buffer;
}

// NVIDIA understates a kernel's limit, so it is asked only to explain a refusal.
static void explain_refusal(struct plan *plan, const struct command *command, struct error *err) {
    size_t limit = 0, items = 1;
    clGetKernelWorkGroupInfo(command->kernel, plan->context->id, CL_KERNEL_WORK_GROUP_SIZE,
                             sizeof limit, &limit, NULL);
    for (size_t side = 0; side < command->dimensions; side++)
        items *= command->local[side];
    if (!limit || items <= limit)
        return;
    plan->group_limit = limit;
    error_set(err, ERROR_UNSUPPORTED, "%s is limited to %zu work-items in a group here, not %zu",
              command->name, limit, items);
}

static bool enqueue(struct plan *plan, const struct command *command, cl_event *event,
                    struct error *err) {
    cl_command_queue queue = plan->context->queue;
    const struct transfer *transfer = &command->transfer;
    if (!command->kernel && transfer->to_device)
        return cl_check(clEnqueueWriteBuffer(queue, transfer->buffer->inner, CL_FALSE, 0,
                                             transfer->buffer->bytes, transfer->host, 0, NULL,
                                             event),
                        "clEnqueueWriteBuffer", transfer->buffer->name, err);
    if (!command->kernel)
        return cl_check(clEnqueueReadBuffer(queue, transfer->buffer->inner, CL_FALSE, 0,
                                            transfer->buffer->bytes, transfer->host, 0, NULL,
                                            event),
                        "clEnqueueReadBuffer", transfer->buffer->name, err);
    const cl_int code =
        clEnqueueNDRangeKernel(queue, command->kernel, (cl_uint)command->dimensions, NULL,
                               command->global, command->local, 0, NULL, event);
    if (cl_check(code, "clEnqueueNDRangeKernel", command->name, err))
        return true;
    if (code == CL_INVALID_WORK_GROUP_SIZE || code == CL_OUT_OF_RESOURCES)
        explain_refusal(plan, command, err);
    return false;
}

// Milliseconds from `origin`, which is signed because clocks do run backwards. NaN if missing.
static double event_time(cl_event event, cl_profiling_info which, cl_ulong *origin) {
    cl_ulong ticks = 0;
    if (!event || clGetEventProfilingInfo(event, which, sizeof ticks, &ticks, NULL) != CL_SUCCESS)
        return NAN;
    *origin = *origin ? *origin : ticks;
    return (double)(int64_t)(ticks - *origin) * 1e-6;
}

// The span of the commands from `first` to `last`, or NaN if their times cannot be true.
static double read_events(struct plan *plan, const cl_event *events, size_t first, size_t last,
                          bool keep) {
    cl_ulong origin = 0;
    double begin = NAN, end = -INFINITY;
    bool ordered = true;
    for (size_t i = first; i <= last; i++) {
        if (!events[i])
            continue;
        struct command times = plan->commands[i];
        times.queued_ms = event_time(events[i], CL_PROFILING_COMMAND_QUEUED, &origin);
        times.submitted_ms = event_time(events[i], CL_PROFILING_COMMAND_SUBMIT, &origin);
        times.start_ms = event_time(events[i], CL_PROFILING_COMMAND_START, &origin);
        times.end_ms = event_time(events[i], CL_PROFILING_COMMAND_END, &origin);
        ordered = ordered && times.end_ms >= times.start_ms && times.end_ms >= end;
        begin = i == first ? times.start_ms : begin;
        end = times.end_ms;
        if (keep)
            plan->commands[i] = times;
    }
    return ordered && end > begin ? end - begin : NAN;
}

bool plan_run(struct plan *plan, unsigned flags, struct timing *timing, struct error *err) {
    *timing = (struct timing){NAN, NAN};
    if (err->kind)
        return false;
    size_t first = 0, last = plan->count - 1;
    while (!(flags & PLAN_WHOLE) && plan->commands[first].beside)
        first++;
    while (!(flags & PLAN_WHOLE) && plan->commands[last].beside)
        last--;
    const bool use_events = plan->context->has_events && !(flags & PLAN_HOST_CLOCK);
    cl_command_queue queue = plan->context->queue;
    cl_event *events = mem_alloc(plan->count, sizeof(cl_event));

    const double start = clock_now();
    for (size_t i = first; i <= last && !err->kind; i++) {
        struct command *command = &plan->commands[i];
        // Events cost time, so a sample has only the two that bound it.
        const bool watched = use_events && (flags & PLAN_PROFILE || i == first || i == last);
        const bool waited = !use_events && flags & PLAN_PROFILE;
        if (waited)
            command->queued_ms = command->submitted_ms = command->start_ms =
                (clock_now() - start) * 1e3;
        if (enqueue(plan, command, watched ? &events[i] : NULL, err) && waited) {
            cl_check(clFinish(queue), "clFinish", command->name, err);
            command->end_ms = (clock_now() - start) * 1e3;
        }
    }
    cl_check(clFinish(queue), "clFinish", plan->commands[last].name, err);
    timing->host_ms = (clock_now() - start) * 1e3;

    if (use_events && !err->kind)
        timing->event_ms = read_events(plan, events, first, last, flags & PLAN_PROFILE);
    for (size_t i = first; i <= last; i++)
        if (events[i])
            clReleaseEvent(events[i]);
    free(events);
    return !err->kind;
}

void plan_release(struct plan *plan) {
    for (size_t i = 0; i < plan->count; i++)
        if (plan->commands[i].kernel)
            clReleaseKernel(plan->commands[i].kernel);
    for (size_t i = 0; i < plan->scratch_count; i++)
        buffer_free(plan->scratch[i]);
    free(plan->commands);
    free(plan->scratch);
    *plan = (struct plan){.context = plan->context};
}
