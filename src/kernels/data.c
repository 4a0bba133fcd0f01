#include "kernels/data.h"

#include "base/half.h"
#include "base/mem.h"

#include <math.h>

static _Alignas(64) uint64_t staging[DATA_CHUNK];

struct stream data_stream(const struct bench *bench, uint64_t number) {
    const int bits = bench->precision->bytes == 2 ? 11 : bench->precision->bytes == 4 ? 24 : 53;
    return (struct stream){.seed = rng_at(rng_at(bench->seed, number), bench->data),
                           .kind = bench->data,
                           .shift = (unsigned)(63 - bits),
                           .step = ldexp(1, -bits)};
}

void data_write(struct bench *bench, struct buffer *buffer, const struct precision *type,
                uint64_t first, size_t count, const union number *values) {
    void *raw = staging;
    if (type->bytes == 2)
        for (size_t i = 0; i < count; i++)
            ((uint16_t *)raw)[i] = half_from_float((float)values[i].real);
    else if (type->bytes == 4 && type->integer)
        for (size_t i = 0; i < count; i++)
            ((int32_t *)raw)[i] = (int32_t)values[i].whole;
    else if (type->bytes == 4)
        for (size_t i = 0; i < count; i++)
            ((float *)raw)[i] = (float)values[i].real;
    bench_announce(bench, ACTIVITY_PREPARE);
    buffer_write(buffer, first * type->bytes, count * type->bytes,
                 type->bytes == 8 ? (const void *)values : raw, bench->err);
}

void data_read(struct bench *bench, struct buffer *buffer, const struct precision *type,
               uint64_t first, size_t count, union number *values) {
    void *raw = type->bytes == 8 ? (void *)values : staging;
    bench_announce(bench, ACTIVITY_VERIFY);
    buffer_read(buffer, first * type->bytes, count * type->bytes, raw, bench->err);
    if (type->bytes == 2)
        for (size_t i = 0; i < count; i++)
            values[i].real = half_to_float(((const uint16_t *)raw)[i]);
    else if (type->bytes == 4 && type->integer)
        for (size_t i = 0; i < count; i++)
            values[i].whole = ((const int32_t *)raw)[i];
    else if (type->bytes == 4)
        for (size_t i = 0; i < count; i++)
            values[i].real = ((const float *)raw)[i];
}

void data_write_stream(struct bench *bench, struct buffer *buffer, const struct stream *stream) {
    const uint64_t total = buffer_bytes(buffer) / bench->precision->bytes;
    union number *values = mem_alloc(DATA_CHUNK, sizeof *values);
    for (uint64_t first = 0; first < total && !bench->err->kind; first += DATA_CHUNK) {
        const size_t count = MIN(DATA_CHUNK, total - first);
        for (size_t i = 0; i < count; i++)
            values[i].real = data_at(stream, first + i);
        data_write(bench, buffer, bench->precision, first, count, values);
    }
    free(values);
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
    if (!bench->err->kind)
        error_set(bench->err, ERROR_WRONG, "%s is %s, but should be %.9g", place,
                  isnan(got) ? "NaN or was never written" : label_of("%.9g", got).text, want);
}
