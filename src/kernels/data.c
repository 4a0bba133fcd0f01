#include "kernels/data.h"

#include "base/half.h"
#include "base/mem.h"
#include "base/parallel.h"

#include <math.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>

enum { CHUNKS_PER_TURN = 8 };

// Guards the bench and the driver, which not every vendor makes safe for threads.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

struct chunking {
    struct bench *bench;
    uint64_t total;
    size_t step;
    struct verdict *verdict;
    void (*work)(struct bench *bench, struct chunk *chunk, void *owner);
    void *owner;
};

static void take_turn(void *owner, size_t turn) {
    const struct chunking *all = owner;
    struct chunk chunk = {.room = mem_resize(NULL, DATA_ROOMS * DATA_CHUNK, sizeof *chunk.room)};
    for (size_t i = 0; i <= CHUNKS_PER_TURN; i++) {
        pthread_mutex_lock(&lock);
        if (!(chunk.verdict.max_error <= all->verdict->max_error))
            all->verdict->max_error = chunk.verdict.max_error;
        chunk.verdict = *all->verdict;
        const bool failed = all->bench->err->kind;
        pthread_mutex_unlock(&lock);
        chunk.first = (turn * CHUNKS_PER_TURN + i) * all->step;
        if (failed || i == CHUNKS_PER_TURN || chunk.first >= all->total)
            break;
        chunk.count = MIN(all->step, all->total - chunk.first);
        all->work(all->bench, &chunk, all->owner);
    }
    free(chunk.room);
}

void data_for_chunks(struct bench *bench, uint64_t total, size_t step, struct verdict *verdict,
                     void (*work)(struct bench *bench, struct chunk *chunk, void *owner),
                     void *owner) {
    struct verdict unused = {0};
    struct chunking all = {bench, total, step, verdict ? verdict : &unused, work, owner};
    parallel_for(ceil_div(total, step * CHUNKS_PER_TURN), take_turn, NULL, &all);
}

void data_fail(struct bench *bench, enum error_kind kind, const char *format, ...) {
    va_list args;
    va_start(args, format);
    pthread_mutex_lock(&lock);
    if (!bench->err->kind) {
        bench->err->kind = kind;
        vsnprintf(bench->err->message, sizeof bench->err->message, format, args);
    }
    pthread_mutex_unlock(&lock);
    va_end(args);
}

void data_write_bytes(struct bench *bench, struct buffer *buffer, uint64_t offset, size_t bytes,
                      const void *from) {
    pthread_mutex_lock(&lock);
    bench_announce(bench, ACTIVITY_PREPARE);
    buffer_write(buffer, offset, bytes, from, bench->err);
    pthread_mutex_unlock(&lock);
}

void data_read_bytes(struct bench *bench, struct buffer *buffer, uint64_t offset, size_t bytes,
                     void *to) {
    pthread_mutex_lock(&lock);
    bench_announce(bench, ACTIVITY_VERIFY);
    if (!buffer_read(buffer, offset, bytes, to, bench->err))
        memset(to, 0, bytes);
    pthread_mutex_unlock(&lock);
}

struct stream data_stream(const struct bench *bench, uint64_t number) {
    const int bits = bench->precision->bytes == 2 ? 11 : bench->precision->bytes == 4 ? 24 : 53;
    return (struct stream){.seed = rng_at(rng_at(bench->seed, number), bench->data),
                           .kind = bench->data,
                           .shift = (unsigned)(63 - bits),
                           .step = ldexp(1, -bits)};
}

void data_write(struct bench *bench, struct buffer *buffer, const struct precision *type,
                uint64_t first, size_t count, const union number *values) {
    void *raw = mem_resize(NULL, count, type->bytes);
    if (type->bytes == 2)
        for (size_t i = 0; i < count; i++)
            ((uint16_t *)raw)[i] = half_from_float((float)values[i].real);
    else if (type->bytes == 4 && type->integer)
        for (size_t i = 0; i < count; i++)
            ((int32_t *)raw)[i] = (int32_t)values[i].whole;
    else if (type->bytes == 4)
        for (size_t i = 0; i < count; i++)
            ((float *)raw)[i] = (float)values[i].real;
    data_write_bytes(bench, buffer, first * type->bytes, count * type->bytes,
                     type->bytes == 8 ? (const void *)values : raw);
    free(raw);
}

void data_read(struct bench *bench, struct buffer *buffer, const struct precision *type,
               uint64_t first, size_t count, union number *values) {
    void *raw = mem_resize(NULL, count, type->bytes);
    data_read_bytes(bench, buffer, first * type->bytes, count * type->bytes,
                    type->bytes == 8 ? (void *)values : raw);
    if (type->bytes == 2)
        for (size_t i = 0; i < count; i++)
            values[i].real = half_to_float(((const uint16_t *)raw)[i]);
    else if (type->bytes == 4 && type->integer)
        for (size_t i = 0; i < count; i++)
            values[i].whole = ((const int32_t *)raw)[i];
    else if (type->bytes == 4)
        for (size_t i = 0; i < count; i++)
            values[i].real = ((const float *)raw)[i];
    free(raw);
}

struct writing {
    struct buffer *buffer;
    struct stream stream;
};

static void write_chunk(struct bench *bench, struct chunk *chunk, void *owner) {
    const struct writing writing = *(const struct writing *)owner;
    for (size_t i = 0; i < chunk->count; i++)
        chunk->room[i].real = data_at(&writing.stream, chunk->first + i);
    data_write(bench, writing.buffer, bench->precision, chunk->first, chunk->count, chunk->room);
}

void data_write_stream(struct bench *bench, struct buffer *buffer, const struct stream *stream) {
    data_for_chunks(bench, buffer_bytes(buffer) / bench->precision->bytes, DATA_CHUNK, NULL,
                    write_chunk, &(struct writing){buffer, *stream});
}

double data_round(const struct precision *type, double value) {
    if (type->bytes == 2)
        return half_to_float(half_from_float((float)value));
    return type->bytes == 4 ? (float)value : value;
}

double data_tolerance(const struct bench *bench, double terms) {
    return 8 * bench->precision->sum_roundoff * (sqrt(terms) + 2);
}

void data_report_wrong(struct bench *bench, const char *place, double got, double want) {
    data_fail(bench, ERROR_WRONG, "%s is %s, but should be %.9g", place,
              isnan(got) ? "NaN or was never written" : label_of("%.9g", got).text, want);
}
