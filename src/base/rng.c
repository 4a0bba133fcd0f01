#include "base/rng.h"

#include <math.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

struct rng rng_make(uint64_t seed) {
    return (struct rng){.seed = rng_at(seed, 0)};
}

uint64_t rng_next(struct rng *rng) {
    return rng_at(rng->seed, rng->drawn++);
}

size_t rng_below(struct rng *rng, size_t bound) {
    return bound ? rng_next(rng) % bound : 0;
}

double rng_unit(struct rng *rng) {
    return (double)(int64_t)(rng_next(rng) >> 11) * 0x1p-53;
}

double rng_normal(struct rng *rng) {
    const double radius = sqrt(-2 * log(1 - rng_unit(rng)));
    return radius * cos(2 * M_PI * rng_unit(rng));
}

uint64_t rng_entropy(void) {
    uint64_t bits;
    if (getrandom(&bits, sizeof bits, 0) == sizeof bits)
        return bits;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return hash_bytes((uint64_t)getpid(), &now, sizeof now);
}

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t count) {
    // Four independent lanes, since whole output buffers go through here.
    uint64_t lanes[4] = {hash, hash + 1, hash + 2, hash + 3};
    const uint8_t *at = bytes;
    size_t left = count;
    for (; left >= sizeof lanes; left -= sizeof lanes, at += sizeof lanes)
        for (size_t i = 0; i < 4; i++) {
            uint64_t word;
            memcpy(&word, at + 8 * i, sizeof word);
            lanes[i] = rng_at(lanes[i] ^ word, 0);
        }
    uint64_t tail[4] = {0};
    memcpy(tail, at, left);
    hash = count;
    for (size_t i = 0; i < 4; i++)
        hash = rng_at(rng_at(hash ^ lanes[i], 0) ^ tail[i], 0);
    return hash;
}

uint64_t hash_text(uint64_t hash, const char *text) {
    return hash_bytes(hash, text, strlen(text));
}
