// Seeded random numbers and hashes. Stored records depend on both, so neither may change.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Element `index` of the stream `seed` (SplitMix64). Any element can be had on its own, so large
// inputs are made again when they are checked and never kept on the host.
static inline uint64_t rng_at(uint64_t seed, uint64_t index) {
    uint64_t bits = seed + (index + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

struct rng {
    uint64_t seed, drawn;
};

struct rng rng_make(uint64_t seed);
uint64_t rng_next(struct rng *rng);
size_t rng_below(struct rng *rng, size_t bound);
double rng_unit(struct rng *rng);
double rng_normal(struct rng *rng);
uint64_t rng_entropy(void); // differs on every call

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t count);
uint64_t hash_text(uint64_t hash, const char *text);
