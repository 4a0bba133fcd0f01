// The ceilings of global memory and of transfers, and the latency of a launch.
#include "base/mem.h"
#include "base/rng.h"
#include "embedded.h"
#include "kernels/data.h"
#include "kernels/peak/peak.h"

#include <inttypes.h>
#include <stdatomic.h>

enum { CHUNK_WORDS = DATA_ROOMS * DATA_CHUNK };

static bool is_figure(const struct peak *peak, const char *figures) {
    return text_has_word(figures, peak->figure);
}

static bool is_transfer(const struct peak *peak) {
    return strstr(peak->figure, "load") != NULL;
}

static bool is_download(const struct peak *peak) {
    return is_figure(peak, "download download_pinned");
}

static uint32_t word_at(const struct bench *bench, uint64_t index) {
    return (uint32_t)(rng_at(bench->seed, index) >> 32);
}

static void memory_open(struct bench *bench) {
    struct peak *peak = bench->state;
    const uint64_t bytes = MAX(field_size(bench->problem, "bytes"), sizeof(uint32_t));
    const enum device_class class = device_class(bench->device);
    const uint64_t traffic = class == DEVICE_SIMULATOR    ? 1 << 16
                             : bench->device->host_memory ? 1 << 28
                                                          : UINT64_C(1) << 32;
    peak->words = bytes / sizeof(uint32_t);
    peak->repeats = is_figure(peak, "read working_set") ? MAX(traffic / bytes, 1) : 1;
    // What a program waits for is the host's time, and a transfer's events can miss its staging.
    bench->host_clock = is_transfer(peak) || is_figure(peak, "latency");
    if (!is_transfer(peak) || is_download(peak))
        peak->from =
            bench_buffer(bench, "source", is_figure(peak, "write") ? 64 : bytes, BUFFER_INPUT);
    if (!is_download(peak)) // a reading work-group leaves one word for at least 1 KiB
        peak->to =
            bench_buffer(bench, "target",
                         is_figure(peak, "read working_set") ? bytes * peak->repeats / 256 : bytes,
                         BUFFER_OUTPUT);
    if (is_transfer(peak))
        host_block_create(&peak->host, bench->context, bytes,
                          strstr(peak->figure, "pinned") != NULL, bench->err);
}

static void fill_chunk(struct bench *bench, struct chunk *chunk, void *total) {
    const struct peak *peak = bench->state;
    uint32_t *words = peak->from ? (void *)chunk->room : (uint32_t *)peak->host.data + chunk->first,
             sum = 0;
    for (size_t i = 0; i < chunk->count; i++)
        sum += words[i] = word_at(bench, chunk->first + i);
    if (peak->from)
        data_write_bytes(bench, peak->from, chunk->first * sizeof *words,
                         chunk->count * sizeof *words, words);
    atomic_fetch_add((atomic_uint *)total, sum);
}

static void memory_fill(struct bench *bench) {
    struct peak *peak = bench->state;
    atomic_uint sum = 0;
    data_for_chunks(bench, is_figure(peak, "write") ? 16 : peak->words, CHUNK_WORDS, NULL,
                    fill_chunk, &sum);
    peak->sum = sum;
}

static void plan_stream(struct bench *bench, const json_t *params, struct plan *plan) {
    struct peak *peak = bench->state;
    const uint64_t group = field_size(params, "GROUP"), width = field_size(params, "WIDTH");
    const uint64_t tiles =
        peak->words * peak->repeats / (group * width * field_size(params, "UNROLL"));
    const bool reads = is_figure(peak, "read working_set");
    const uint64_t turns = group == 1 ? MAX(tiles / 256, 16) : reads ? MIN(tiles, 16) : 1;
    json_t *defines = json_deep_copy(params);
    field_set_size(defines, "APART", group == 1 && !is_figure(peak, "working_set"));
    peak->items = tiles / turns;
    plan_add_launch(
        plan,
        &(struct launch){.program = bench_program(bench, SOURCES(CL_PEAK_STREAM), defines),
                         .kernel = reads ? "read" : peak->figure,
                         .groups = {tiles / turns},
                         .items = {group},
                         .bytes = (double)(peak->words * peak->repeats) *
                                  (is_figure(peak, "copy") ? 8 : 4),
                         ARGUMENTS(ARG_BUFFER(peak->from), ARG_BUFFER(peak->to), ARG_U32(turns),
                                   ARG_U64(peak->words / width - 1))},
        bench->err);
}

static void memory_plan(struct bench *bench, const json_t *params, struct plan *plan) {
    const struct peak *peak = bench->state;
    if (is_transfer(peak))
        plan_add_transfer(plan,
                          (struct transfer){.buffer = peak->from ? peak->from : peak->to,
                                            .host = peak->host.data,
                                            .to_device = !peak->from},
                          bench->err);
    else if (is_figure(peak, "latency"))
        plan_add_launch(
            plan,
            &(struct launch){.kernel = "latency",
                             .groups = {1},
                             .program = bench_program(bench, SOURCES(CL_PEAK_STREAM),
                                                      json_pack("{sisisisi}", "GROUP", 1, "WIDTH",
                                                                4, "UNROLL", 1, "APART", 0)),
                             ARGUMENTS(ARG_BUFFER(peak->from), ARG_BUFFER(peak->to))},
            bench->err);
    else
        plan_stream(bench, params, plan);
}

static void check_chunk(struct bench *bench, struct chunk *chunk, void *total) {
    const struct peak *peak = bench->state;
    const bool reads = is_figure(peak, "read working_set"), writes = is_figure(peak, "write");
    const uint32_t start = word_at(bench, 0);
    uint32_t *got = peak->to ? (void *)chunk->room : (uint32_t *)peak->host.data + chunk->first,
             sum = 0;
    if (peak->to)
        data_read_bytes(bench, peak->to, chunk->first * sizeof *got, chunk->count * sizeof *got,
                        got);
    for (size_t i = 0; i < chunk->count; i++) {
        const uint64_t at = chunk->first + i;
        const uint32_t want = writes ? start + (uint32_t)at * 0x9e3779b9U : word_at(bench, at);
        sum += got[i];
        if (!reads && got[i] != want) {
            data_fail(bench, ERROR_WRONG, "word %" PRIu64 " is 0x%08x, but should be 0x%08x", at,
                      got[i], want);
            break;
        }
    }
    if (!peak->to) // the next download must bring it all again
        memset(got, 0xff, chunk->count * sizeof *got);
    atomic_fetch_add((atomic_uint *)total, sum);
}

static void memory_check(struct bench *bench, struct verdict *verdict) {
    const struct peak *peak = bench->state;
    const bool reads = is_figure(peak, "read working_set");
    atomic_uint sum = 0;
    data_for_chunks(bench, reads ? peak->items : peak->words, CHUNK_WORDS, verdict, check_chunk,
                    &sum);
    if (reads && sum != peak->sum * (uint32_t)peak->repeats)
        data_fail(bench, ERROR_WRONG, "the words that were read have the wrong sum");
}

const struct kernel_ops FAMILY_MEMORY = {
    .open = memory_open, .fill = memory_fill, .plan = memory_plan, .check = memory_check};
