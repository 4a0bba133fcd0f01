// Holds the network against the host. Every position's tower and outputs are checked. Each layer is
// checked for the first position of each batch, and for one that turns out wrong, to name the layer
// at fault.
#include "base/half.h"
#include "base/mem.h"
#include "base/parallel.h"
#include "kernels/data.h"
#include "kernels/net/net.h"
#include "kernels/net/reference.h"
#include "kernels/net/tower.h"
#include "workload/board.h"

#include <math.h>

// Of a layer's largest value; docs/measuring.md has the errors that were measured.
static const double FP32_TOLERANCE = 2e-4, FP16_TOLERANCE = 2e-2;

// One layer's results for one position. The device pads each row to `pitch`.
struct slice {
    const void *got;
    bool halves;
    const float *want;
    size_t rows, columns, pitch;
    double scale;
};

struct fault {
    double error, got, want;
    size_t row, column;
};

static double largest_of(const float *values, size_t count) {
    float largest = 1;
    for (size_t i = 0; i < count; i++)
        largest = MAX(largest, fabsf(values[i]));
    return largest;
}

// The element that is furthest off. A NaN is infinitely far.
static struct fault worst_of(struct slice slice) {
    struct fault worst = {0};
    for (size_t row = 0; row < slice.rows; row++)
        for (size_t column = 0; column < slice.columns; column++) {
            const size_t at = row * slice.pitch + column;
            const double got = slice.halves ? half_to_float(((const uint16_t *)slice.got)[at])
                                            : ((const float *)slice.got)[at];
            const double want = slice.want[row * slice.columns + column];
            const double error = isnan(got - want) ? INFINITY : fabs(got - want);
            if (error > worst.error)
                worst = (struct fault){error, got, want, row, column};
        }
    worst.error /= slice.scale;
    return worst;
}

static const float *outputs_of(const struct net *net, size_t position) {
    return (const float *)net->flights[position / net->batch].out_host.data +
           position % net->batch * net->out_pitch;
}

static struct slice board_slice(const struct device_task *task, const void *got,
                                const float *want) {
    const struct net *net = task->state;
    const size_t filters = net->weights.filters;
    return (struct slice){got,
                          task->precision->bytes == 2,
                          want,
                          net->points,
                          filters,
                          net->width,
                          largest_of(want, net->points * filters)};
}

static struct slice logit_slice(const struct net *net, size_t position, const float *want,
                                bool value) {
    const size_t rows = value ? 1 : net->points + 1;
    want += value ? net->points + 1 : 0;
    return (struct slice){.got = outputs_of(net, position) + (value ? net->value_at : 0),
                          .want = want,
                          .rows = rows,
                          .columns = 1,
                          .pitch = 1,
                          .scale = largest_of(want, rows)};
}

// `layers` is as reference_run leaves it with every layer kept.
static struct slice layer_slice(const struct device_task *task, size_t position,
                                const float *layers, size_t layer) {
    const struct net *net = task->state;
    const size_t board = MIN(layer, net->convolution_count), features = 3 * net->points;
    const uint8_t *got = net->flights[position / net->batch].witnessed + board * net->board_bytes;
    const float *want = layers + board * net->points * net->weights.filters;
    if (layer < net->convolution_count)
        return board_slice(task, got, want);
    if (layer - board == HEAD_PLANES)
        return (struct slice){
            got, false, want, 3, net->points, net->points, largest_of(want, features)};
    return logit_slice(net, position, want + features, layer - board == HEAD_VALUE);
}

static struct label element_name(const struct net *net, size_t layer, struct fault fault) {
    const size_t side = net->weights.side;
    if (layer < net->convolution_count)
        return label_of("channel %zu at %s", fault.column, board_point_name(side, fault.row).text);
    if (layer == net->convolution_count + HEAD_PLANES)
        return label_of("plane %zu at %s", fault.row, board_point_name(side, fault.column).text);
    if (layer == net->convolution_count + HEAD_POLICY)
        return label_of("the logit of %s", board_point_name(side, fault.row).text);
    return label_of("the logit");
}

static void report_fault(struct device_task *task, size_t position, size_t layer,
                         struct fault fault, const char *lead) {
    const struct net *net = task->state;
    const struct label element = element_name(net, layer, fault);
    data_report_wrong(task,
                      label_of("%s %s: %s of position %zu", lead, net_layer_name(net, layer).text,
                               element.text, position + 1)
                          .text,
                      fault.got, fault.want);
}

static float *run_reference(const struct net *net, size_t position, bool every_layer) {
    const uint32_t *planes = net->flights[position / net->batch].planes_host.data;
    return reference_run(&net->weights, planes + position % net->batch * net->points, every_layer);
}

// Winograd's transforms hold sums of many activations, so a half overflows in them while the
// activations are still this many times below its limit.
static const double TRANSFORM_GROWTH = 100;

// `layers` holds the reference's activations, of every layer.
static void refuse_overflow(struct device_task *task, const float *layers, size_t layer,
                            struct fault fault) {
    const struct net *net = task->state;
    if (task->precision->bytes != 2 || isfinite(fault.got))
        return;
    const size_t boards = MIN(layer + 1, net->convolution_count);
    const double largest = largest_of(layers, boards * net->points * net->weights.filters);
    if (largest * TRANSFORM_GROWTH > LARGEST_HALF)
        error_set(
            task->err, ERROR_UNSUPPORTED,
            "this network overflows fp16: by layer %s its activations reach %.0f, and they or "
            "their sums exceed half's 65504; use --precision fp32",
            net_layer_name(net, layer).text, largest);
}

// The position must be the one that the latest pass witnessed.
static void check_layers(struct device_task *task, size_t position, struct accuracy *accuracy) {
    struct net *net = task->state;
    float *layers = position ? run_reference(net, position, true) : net->wanted_layers;
    for (size_t layer = 0; layer < net->convolution_count + HEAD_LAYERS; layer++) {
        const struct fault fault = worst_of(layer_slice(task, position, layers, layer));
        net->layer_errors[layer] = fault.error;
        accuracy->max_error = fmax(accuracy->max_error, fault.error);
        if (fault.error > accuracy->tolerance) {
            refuse_overflow(task, layers, layer, fault);
            report_fault(task, position, layer, fault, "the first wrong layer is");
        }
    }
    if (position)
        free(layers);
}

static void watch(struct device_task *task, size_t position) {
    task->plan->witnessed = position;
    tower_watch(task, position);
}

// Runs the pass again, with the wrong position watched.
static void find_layer(struct device_task *task, size_t position, size_t layer, struct fault fault,
                       struct accuracy *accuracy) {
    const struct net *net = task->state;
    struct timing timing;
    device_task_announce(task, ACTIVITY_RUN);
    watch(task, position % net->batch);
    const bool ran = plan_run(task->plan, PLAN_WHOLE | PLAN_WITNESS, &timing, task->err);
    watch(task, 0);
    device_task_announce(task, ACTIVITY_VERIFY);
    if (ran)
        check_layers(task, position, accuracy);
    report_fault(task, position, layer, fault, "a fault that did not recur arose in or before");
}

static void check_position(struct device_task *task, size_t position, void *tower,
                           struct accuracy *accuracy) {
    const struct net *net = task->state;
    const float *want = net->wanted[position];
    const float *logits = want + net->points * (net->weights.filters + 3);
    if (!buffer_read(net->flights[position / net->batch].tower,
                     position % net->batch * net->board_bytes, net->board_bytes, tower, task->err))
        return;
    const size_t last = net->convolution_count - 1,
                 layers[] = {last, last + 1 + HEAD_POLICY, last + 1 + HEAD_VALUE};
    const struct slice slices[] = {board_slice(task, tower, want),
                                   logit_slice(net, position, logits, false),
                                   logit_slice(net, position, logits, true)};
    for (size_t i = 0; i < COUNT_OF(slices) && !task->err->kind; i++) {
        const struct fault fault = worst_of(slices[i]);
        accuracy->max_error = fmax(accuracy->max_error, fault.error);
        if (fault.error > accuracy->tolerance)
            find_layer(task, position, layers[i], fault, accuracy);
    }
}

// The reference costs far more than a trial does, so a trial checks the ends of the batch only.
static bool is_checked(const struct device_task *task, size_t position) {
    const struct net *net = task->state;
    return !task->screening || position == 0 || position + 1 == net->flight_count * net->batch;
}

static void make_wanted(void *owner, size_t position) {
    const struct device_task *task = owner;
    struct net *net = task->state;
    if (net->wanted[position] || !is_checked(task, position))
        return;
    net->wanted[position] = run_reference(net, position, position == 0);
    if (position)
        return;
    // The short form is the tail of the long one.
    const size_t board = net->points * net->weights.filters, tail = board + 4 * net->points + 2;
    net->wanted_layers = net->wanted[0];
    net->wanted[0] =
        memcpy(mem_alloc(tail, sizeof(float)),
               net->wanted_layers + (net->convolution_count - 1) * board, tail * sizeof(float));
}

static void show_progress(void *owner) {
    device_task_announce(owner, ACTIVITY_VERIFY);
}

void net_check(struct device_task *task, struct accuracy *accuracy) {
    const struct net *net = task->state;
    const size_t positions = net->flight_count * net->batch;
    accuracy->tolerance = task->precision->bytes == 2 ? FP16_TOLERANCE : FP32_TOLERANCE;
    parallel_for(positions, make_wanted, show_progress, task);
    // The first position comes last, so that its errors are those that are reported.
    for (size_t flight = net->flight_count; task->witnessed && !task->err->kind && flight-- > 0;)
        if (is_checked(task, flight * net->batch))
            check_layers(task, flight * net->batch, accuracy);
    void *tower = mem_alloc(net->board_bytes, 1);
    for (size_t position = 0; position < positions && !task->err->kind; position++)
        if (is_checked(task, position))
            check_position(task, position, tower, accuracy);
    free(tower);
}
