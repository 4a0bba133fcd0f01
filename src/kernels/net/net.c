#include "base/mem.h"
#include "embedded.h"
#include "kernels/data.h"
#include "kernels/gemm/product.h"
#include "kernels/net/layout.h"
#include "kernels/net/reference.h"
#include "workload/board.h"

#include <math.h>

enum { PADDED_PLANES = 32 };

// Of the largest activation or logit. Real and random networks up to 40 blocks stay below 2e-5.
static const double TOLERANCE = 2e-4;

struct convolution {
    struct buffer *shifts, *forms[2]; // for F(2x2) and F(4x4), each made when first needed
};

struct net {
    struct weights weights;
    size_t batch, points, width; // width: the padded filters
    size_t value_at, out_pitch;  // a position's output is the padded policy, then the padded value
    bool white_to_move;
    struct convolution *convolutions;
    struct buffer *planes, *tower, *out, *heads, *dense[3];
    struct host_block planes_host, out_host;
    double *want_tower, *want_logits;
};

static void net_open(struct bench *bench) {
    struct net *net = bench->state;
    struct weights *weights = &net->weights;
    const json_t *problem = bench->problem;
    const struct weights shape = {.blocks = field_size(problem, "blocks"),
                                  .filters = field_size(problem, "filters"),
                                  .side = field_size(problem, "side")};
    const char *path = field_text(bench->input, "weights");
    *weights = shape;
    if (!*path)
        weights_make(weights, bench->seed);
    else if (!weights_read(path, false, weights, bench->err))
        return;
    if (weights->blocks != shape.blocks || weights->filters != shape.filters ||
        weights->side != shape.side) {
        error_set(bench->err, ERROR_USAGE, "%s now holds a network of another shape", path);
        return;
    }
    net->batch = field_size(problem, "batch");
    net->points = weights->side * weights->side;
    net->width = round_up(weights->filters, NET_PAD);
    net->value_at = round_up(net->points + 1, NET_PAD);
    net->out_pitch = net->value_at + NET_PAD;
    const size_t positions = net->batch * sizeof(float);
    net->planes = bench_buffer(bench, "planes", positions * net->points, BUFFER_INPUT);
    net->tower = bench_buffer(bench, "tower", positions * net->points * net->width, BUFFER_OUTPUT);
    net->out = bench_buffer(bench, "outputs", positions * net->out_pitch, BUFFER_OUTPUT);
    host_block_create(&net->planes_host, bench->context, positions * net->points, true, bench->err);
    host_block_create(&net->out_host, bench->context, positions * net->out_pitch, true, bench->err);

    net->convolutions = mem_alloc(2 * weights->blocks + 1, sizeof *net->convolutions);
    for (size_t i = 0; i <= 2 * weights->blocks; i++) {
        const struct unit unit = weights_tower(weights, i);
        net->convolutions[i].shifts = layout_shifts(bench, &unit);
    }
    net->heads = layout_heads(bench, weights);
    net->dense[0] = layout_dense(bench, weights_policy_dense(weights));
    net->dense[1] = layout_dense(bench, weights_value_dense(weights, 0));
    net->dense[2] = layout_dense(bench, weights_value_dense(weights, 1));
    net->want_tower = mem_alloc(net->batch * net->points * weights->filters, sizeof(double));
    net->want_logits = mem_alloc(net->batch * (net->points + 2), sizeof(double));
}

// The first position is the one asked for; the others are random games.
static void net_fill(struct bench *bench) {
    struct net *net = bench->state;
    struct rng rng = rng_make(bench->seed);
    for (size_t i = 0; i < net->batch && !bench->err->kind; i++) {
        struct board board = {.side = net->weights.side};
        if (i)
            board_play_random(&board, 2 + rng_below(&rng, net->points / 2), &rng);
        else if (board_play(&board, field_text(bench->input, "moves"), bench->err))
            net->white_to_move = board.moves % 2;
        uint32_t *planes = (uint32_t *)net->planes_host.data + i * net->points;
        board_planes(&board, planes);
        net_reference(bench, &net->weights, planes,
                      net->want_tower + i * net->points * net->weights.filters,
                      net->want_logits + i * (net->points + 2));
    }
}

// What the launches of one pass share.
struct pass {
    struct bench *bench;
    const json_t *params;
    struct plan *plan;
    struct program *program;
    size_t items, channels, winograd, tiles, cells;
};

// A launch of net.cl over `rows` of `width` channels.
static void add_rows(const struct pass *pass, size_t rows, size_t width, struct launch launch) {
    launch.program = pass->program;
    launch.items[0] = pass->items;
    launch.groups[0] =
        pass->items == 1 ? rows : ceil_div(rows * width / pass->channels, pass->items);
    plan_add_launch(pass->plan, &launch, pass->bench->err);
}

static void add_convolution(const struct pass *pass, size_t index) {
    struct bench *bench = pass->bench;
    struct net *net = bench->state;
    struct buffer **form = &net->convolutions[index].forms[pass->winograd == 4];
    const struct unit unit = weights_tower(&net->weights, index);
    if (!*form)
        *form = layout_winograd(bench, &unit, pass->winograd);
    const size_t inputs = index ? net->width : PADDED_PLANES,
                 plane = pass->cells * pass->tiles * sizeof(float);
    const size_t board = net->batch * net->points * net->width * sizeof(float);
    struct buffer *cells = plan_scratch(pass->plan, "input cells", plane * inputs, bench->err);
    struct buffer *mixed = plan_scratch(pass->plan, "output cells", plane * net->width, bench->err);
    struct buffer *middle = plan_scratch(pass->plan, "middle of a block", board, bench->err);
    const struct label layer =
        index ? label_of("block %zu%c", (index + 1) / 2, index % 2 ? 'a' : 'b') : label_of("input");

    add_rows(pass, pass->tiles, inputs,
             (struct launch){.kernel = index ? "winograd_in" : "winograd_planes",
                             .layer = layer.text,
                             .bytes = (double)(plane * inputs + (index ? board : 0)),
                             ARGUMENTS(ARG_BUFFER(!index      ? net->planes
                                                  : index % 2 ? net->tower
                                                              : middle),
                                       ARG_BUFFER(cells))});
    product_plan(bench, pass->params,
                 (struct product){.a = {cells, pass->tiles, true},
                                  .b = {*form, net->width, false},
                                  .c = mixed,
                                  .k = inputs,
                                  .batch = pass->cells,
                                  .alpha = 1,
                                  .layer = layer.text},
                 pass->plan);
    add_rows(
        pass, pass->tiles, net->width,
        (struct launch){.kernel = "winograd_out",
                        .layer = layer.text,
                        .bytes = (double)(plane * net->width + board),
                        ARGUMENTS(ARG_BUFFER(mixed), ARG_BUFFER(net->convolutions[index].shifts),
                                  ARG_BUFFER(index % 2 ? middle : net->tower),
                                  ARG_U32(index && index % 2 == 0))});
}

struct strip {
    struct buffer *buffer;
    size_t first, pitch, count;
};

static void add_dense(const struct pass *pass, size_t index, struct strip in, struct strip out) {
    const struct net *net = pass->bench->state;
    add_rows(
        pass, net->batch, out.count,
        (struct launch){.kernel = "dense",
                        .layer = index ? "value" : "policy",
                        .flops = (double)(2 * net->batch * in.count * out.count),
                        .bytes = (double)(in.count * out.count * sizeof(float)),
                        ARGUMENTS(ARG_BUFFER(in.buffer), ARG_U32(in.first), ARG_U32(in.pitch),
                                  ARG_U32(in.count), ARG_BUFFER(net->dense[index]),
                                  ARG_BUFFER(out.buffer), ARG_U32(out.first), ARG_U32(out.pitch),
                                  ARG_U32(out.count), ARG_U32(index == 1))});
}

static void add_heads(const struct pass *pass) {
    const struct net *net = pass->bench->state;
    const size_t points = net->points, positions = net->batch * sizeof(float);
    struct buffer *features =
        plan_scratch(pass->plan, "features", positions * 3 * points, pass->bench->err);
    const struct strip hidden = {
        plan_scratch(pass->plan, "hidden", positions * NET_VALUE_HIDDEN, pass->bench->err), 0,
        NET_VALUE_HIDDEN, NET_VALUE_HIDDEN};
    add_rows(pass, net->batch * points, pass->channels,
             (struct launch){
                 .kernel = "heads",
                 .layer = "heads",
                 .flops = (double)(6 * net->batch * points * net->width),
                 .bytes = (double)(positions * points * net->width),
                 ARGUMENTS(ARG_BUFFER(net->tower), ARG_BUFFER(net->heads), ARG_BUFFER(features))});
    add_dense(pass, 0, (struct strip){features, 0, 3 * points, 2 * points},
              (struct strip){net->out, 0, net->out_pitch, net->value_at});
    add_dense(pass, 1, (struct strip){features, 2 * points, 3 * points, points}, hidden);
    add_dense(pass, 2, hidden, (struct strip){net->out, net->value_at, net->out_pitch, NET_PAD});
}

static void net_plan(struct bench *bench, const json_t *params, struct plan *plan) {
    struct net *net = bench->state;
    const size_t winograd = field_size(params, "WINOGRAD"),
                 across = ceil_div(net->weights.side, winograd);
    json_t *product_params = json_deep_copy(params);
    struct pass pass = {.bench = bench,
                        .params = product_params,
                        .plan = plan,
                        .items = MAX(MIN(field_size(params, "GROUP"), bench->device->max_group), 1),
                        .channels = field_size(params, "CHANNELS"),
                        .winograd = winograd,
                        .tiles = net->batch * across * across,
                        .cells = (winograd + 2) * (winograd + 2)};
    json_object_del(product_params, "GROUP");
    json_object_del(product_params, "CHANNELS");
    pass.program = bench_program(bench, SOURCES(CL_NET),
                                 json_pack("{sisisisisisisi}", "GROUP", (int)pass.items, "CHANNELS",
                                           (int)pass.channels, "WINOGRAD", (int)winograd, "SIDE",
                                           (int)net->weights.side, "BATCH", (int)net->batch,
                                           "FILTERS", (int)net->width, "PLANES", PADDED_PLANES));
    plan_add_transfer(plan, (struct transfer){net->planes, net->planes_host.data, true, true},
                      bench->err);
    for (size_t i = 0; i <= 2 * net->weights.blocks && !bench->err->kind; i++)
        add_convolution(&pass, i);
    add_heads(&pass);
    plan_add_transfer(plan, (struct transfer){net->out, net->out_host.data, false, true},
                      bench->err);
    json_decref(product_params);
}

static double largest_of(const double *values, size_t count) {
    double largest = 1;
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, fabs(values[i]));
    return largest;
}

static void check_position(struct bench *bench, size_t position, float *tower,
                           struct verdict *verdict) {
    const struct net *net = bench->state;
    const size_t filters = net->weights.filters, bytes = net->points * net->width * sizeof *tower;
    const double *want = net->want_tower + position * net->points * filters;
    double scale = largest_of(want, net->points * filters);
    buffer_read(net->tower, position * bytes, bytes, tower, bench->err);
    for (size_t i = 0; i < net->points * filters && !bench->err->kind; i++) {
        const double got = tower[i / filters * net->width + i % filters];
        if (!verdict_add(verdict, got, want[i], scale))
            data_report_wrong(bench,
                              label_of("the tower's channel %zu at %s of position %zu", i % filters,
                                       board_point_name(net->weights.side, i / filters).text,
                                       position)
                                  .text,
                              got, want[i]);
    }
    const float *out = (const float *)net->out_host.data + position * net->out_pitch;
    want = net->want_logits + position * (net->points + 2);
    scale = largest_of(want, net->points + 2);
    for (size_t i = 0; i < net->points + 2 && !bench->err->kind; i++) {
        const double got = out[i > net->points ? net->value_at : i];
        if (!verdict_add(verdict, got, want[i], scale))
            data_report_wrong(bench,
                              label_of("the output for %s of position %zu",
                                       i > net->points
                                           ? "the value"
                                           : board_point_name(net->weights.side, i).text,
                                       position)
                                  .text,
                              got, want[i]);
    }
}

static void net_check(struct bench *bench, struct verdict *verdict) {
    const struct net *net = bench->state;
    float *tower = mem_alloc(net->points * net->width, sizeof *tower);
    verdict->tolerance = TOLERANCE;
    for (size_t position = 0; position < net->batch; position++)
        check_position(bench, position, tower, verdict);
    free(tower);
}

static void net_report(struct bench *bench, json_t *reply) {
    const struct net *net = bench->state;
    const float *out = net->out_host.data;
    double policy[BOARD_MAX_POINTS + 1], largest = -INFINITY, sum = 0;
    for (size_t i = 0; i <= net->points; i++)
        largest = fmax(largest, out[i]);
    for (size_t i = 0; i <= net->points; i++)
        sum += policy[i] = exp(out[i] - largest);
    for (size_t i = 0; i <= net->points; i++)
        policy[i] /= sum;
    // The winrate is that of the player to move; a v2 network gives Black's.
    const double winrate = (1 + tanh((double)out[net->value_at])) / 2;
    json_t *output = json_object();
    field_set_real(output, "winrate",
                   net->weights.version == 2 && net->white_to_move ? 1 - winrate : winrate);
    field_set_text(output, "to_move", net->white_to_move ? "white" : "black");
    json_object_set_new(output, "policy", field_new_reals(policy, net->points + 1));
    json_object_set_new(reply, "output", output);
    field_set_real(reply, "positions_per_s",
                   (double)net->batch * 1e3 / field_real(reply, "round_trip_ms"));
    FOR_EACH_ITEM (layer, json_object_get(reply, "layers"))
        field_set_real(layer, "max_error", NAN);
}

static void net_close(struct bench *bench) {
    struct net *net = bench->state;
    weights_release(&net->weights);
    host_block_release(&net->planes_host);
    host_block_release(&net->out_host);
    free(net->convolutions);
    free(net->want_tower);
    free(net->want_logits);
}

const struct kernel_ops KERNELS_NET = {
    .name = "net",
    .sources =
        SOURCES(CL_NET, CL_GEMM_COMMON, CL_GEMM_TILES, CL_GEMM_LANES, CL_GEMM_GPU, CL_GEMM_CPU),
    .state_bytes = sizeof(struct net),
    .open = net_open,
    .fill = net_fill,
    .plan = net_plan,
    .check = net_check,
    .report = net_report,
    .close = net_close,
};
