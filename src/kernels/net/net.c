// The network's buffers, its positions, and what it reports.
#include "kernels/net/net.h"

#include "base/mem.h"
#include "embedded.h"
#include "kernels/net/layout.h"
#include "workload/board.h"

#include <math.h>

struct label net_layer_name(const struct net *net, size_t layer) {
    static const char *const HEADS[HEAD_LAYERS] = {"heads", "policy", "value"};
    if (layer >= net->convolution_count)
        return label_of("%s", HEADS[layer - net->convolution_count]);
    return layer ? label_of("block %zu%c", (layer + 1) / 2, layer % 2 ? 'a' : 'b')
                 : label_of("input");
}

static bool load_weights(struct bench *bench, struct weights *weights) {
    const struct weights shape = {.blocks = field_size(bench->problem, "blocks"),
                                  .filters = field_size(bench->problem, "filters"),
                                  .side = field_size(bench->problem, "side")};
    const char *path = field_text(bench->input, "weights");
    *weights = shape;
    if (!*path)
        weights_make(weights, bench->seed);
    else if (!weights_read(path, false, weights, bench->err))
        return false;
    return (weights->blocks == shape.blocks && weights->filters == shape.filters &&
            weights->side == shape.side) ||
           FAIL(bench->err, ERROR_USAGE, "%s now holds a network of another shape", path);
}

static void open_flight(struct bench *bench, struct flight *flight) {
    const struct net *net = bench->state;
    const size_t planes = net->batch * net->points * sizeof(uint32_t);
    const size_t outputs = net->batch * net->out_pitch * sizeof(float);
    flight->planes = bench_buffer(bench, "planes", planes, BUFFER_INPUT);
    flight->tower = bench_buffer(bench, "tower", net->batch * net->board_bytes, BUFFER_OUTPUT);
    flight->out = bench_buffer(bench, "outputs", outputs, BUFFER_OUTPUT);
    host_block_create(&flight->planes_host, bench->context, planes, true, bench->err);
    host_block_create(&flight->out_host, bench->context, outputs, true, bench->err);
    flight->witnessed = mem_alloc(net->convolution_count + 1, net->board_bytes);
}

static void net_open(struct bench *bench) {
    struct net *net = bench->state;
    struct weights *weights = &net->weights;
    if (!load_weights(bench, weights))
        return;
    net->batch = field_size(bench->problem, "batch");
    net->flight_count = field_size(bench->problem, "threads");
    net->points = weights->side * weights->side;
    net->width = round_up(weights->filters, NET_PAD);
    net->value_at = round_up(net->points + 1, NET_PAD);
    net->out_pitch = net->value_at + NET_PAD;
    net->board_bytes = net->points * net->width * bench->precision->bytes;
    net->convolution_count = 2 * weights->blocks + 1;
    for (size_t i = 0; i < net->flight_count; i++)
        open_flight(bench, &net->flights[i]);

    net->convolutions = mem_alloc(net->convolution_count, sizeof *net->convolutions);
    for (size_t i = 0; i < net->convolution_count; i++) {
        const struct unit unit = weights_tower(weights, i);
        net->convolutions[i].shifts = layout_shifts(bench, &unit);
    }
    net->heads = layout_heads(bench, weights);
    net->dense[0] = layout_dense(bench, weights_policy_dense(weights));
    net->dense[1] = layout_dense(bench, weights_value_dense(weights, 0));
    net->dense[2] = layout_dense(bench, weights_value_dense(weights, 1));
    net->wanted = mem_alloc(net->flight_count * net->batch, sizeof(float *));
    net->layer_errors = mem_alloc(net->convolution_count + HEAD_LAYERS, sizeof(double));
    for (size_t i = 0; i < net->convolution_count + HEAD_LAYERS; i++)
        net->layer_errors[i] = NAN;
}

// The first position is the one asked for; the others are random games.
static void net_fill(struct bench *bench) {
    struct net *net = bench->state;
    struct rng rng = rng_make(bench->seed);
    for (size_t i = 0; i < net->flight_count * net->batch && !bench->err->kind; i++) {
        struct board board = {.side = net->weights.side};
        if (i)
            board_play_random(&board, 2 + rng_below(&rng, net->points / 2), &rng);
        else if (board_play(&board, field_text(bench->input, "moves"), bench->err))
            net->white_to_move = board.moves % 2;
        uint32_t *planes = net->flights[i / net->batch].planes_host.data;
        board_planes(&board, planes + i % net->batch * net->points);
    }
}

static json_t *output_of(const struct net *net) {
    const float *out = net->flights[0].out_host.data;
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
    return output;
}

static void net_report(struct bench *bench, json_t *reply) {
    const struct net *net = bench->state;
    if (!json_object_get(reply, "layers")) // a wrong result has no profile
        json_object_set_new(reply, "layers", json_array());
    json_t *layers = json_object_get(reply, "layers");
    for (size_t i = 0; i < net->convolution_count + HEAD_LAYERS; i++) {
        json_t *layer =
            i < json_array_size(layers) ? json_array_get(layers, i) : field_append_object(layers);
        json_object_update_missing_new(
            layer, json_pack("{sssn}", "name", net_layer_name(net, i).text, "total_ms"));
        field_set_real(layer, "max_error", net->layer_errors[i]);
    }
    if (bench->err->kind)
        return;
    json_object_set_new(reply, "output", output_of(net));
    field_set_real(reply, "positions_per_s",
                   (double)(net->flight_count * net->batch) * 1e3 /
                       field_real(reply, "round_trip_ms"));
}

static void net_close(struct bench *bench) {
    struct net *net = bench->state;
    weights_release(&net->weights);
    for (size_t i = 0; i < net->flight_count; i++) {
        host_block_release(&net->flights[i].planes_host);
        host_block_release(&net->flights[i].out_host);
        free(net->flights[i].witnessed);
    }
    for (size_t i = 0; i < net->flight_count * net->batch; i++)
        free(net->wanted[i]);
    free(net->wanted);
    free(net->wanted_layers);
    free(net->layer_errors);
    free(net->convolutions);
}

const struct kernel_ops KERNELS_NET = {
    .name = "net",
    .sources = SOURCES(CL_NET_WINOGRAD, CL_NET_TENSOR, CL_NET_ROWS, CL_NET_ENDS, CL_GEMM_COMMON,
                       CL_GEMM_TILES, CL_GEMM_LANES, CL_GEMM_GPU, CL_GEMM_CPU),
    .state_bytes = sizeof(struct net),
    .open = net_open,
    .fill = net_fill,
    .plan = net_plan,
    .check = net_check,
    .report = net_report,
    .close = net_close,
};
