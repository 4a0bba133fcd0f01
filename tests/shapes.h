// Random problems of awkward sizes, for the kernels' property tests.
#pragma once

#include "support.h"

static inline const char *pick(struct rng *rng, const char *const *choices, size_t count) {
    return choices[rng_below(rng, count)];
}

#define PICK(rng, ...)                                                                             \
    pick(rng, (const char *const[]){__VA_ARGS__}, COUNT_OF(((const char *const[]){__VA_ARGS__})))

// 1, primes, whole tiles, and one off them.
static inline const char *random_side(struct rng *rng, bool small) {
    return small ? PICK(rng, "1", "7", "15", "16", "17", "33")
                 : PICK(rng, "1", "7", "31", "32", "65", "127", "128", "129", "256", "521");
}

static inline json_t *random_gemm(struct rng *rng, const char *precision, bool small) {
    const char *m = random_side(rng, small), *n = random_side(rng, small),
               *k = random_side(rng, small);
    json_t *options =
        json_pack("{ssss}", "size", label_of("%sx%sx%s", m, n, k).text, "precision", precision);
    field_set_text(options, "transpose", PICK(rng, "nn", "nt", "tn", "tt"));
    field_set_text(options, "batch", PICK(rng, "1", "1", "3"));
    field_set_text(options, "alpha", PICK(rng, "1", "-0.7"));
    field_set_text(options, "beta", PICK(rng, "0", "1.3"));
    return options;
}

static inline json_t *random_fold(struct rng *rng, const char *precision, bool scan, bool small) {
    json_t *options = json_pack("{ss}", "precision", precision);
    field_set_text(options, "size",
                   small ? PICK(rng, "1", "127", "1025", "4099")
                         : PICK(rng, "1", "63", "4096", "65537", "1000003"));
    field_set_text(options, "op",
                   scan ? PICK(rng, "sum", "sum", "min", "max")
                        : PICK(rng, "sum", "min", "max", "argmax", "sumsq", "dot"));
    if (scan && rng_below(rng, 2))
        json_object_set_new(options, "exclusive", json_string(""));
    if (scan && rng_below(rng, 2))
        field_set_text(options, "init", "3");
    return options;
}

// Composes the maps v -> p v + q, with p and q as the halves of a word. That is associative and far
// from commutative, and the initial value is no identity.
static inline json_t *affine_scan(const char *size) {
    return json_pack("{ssssssssss}", "precision", "i32", "size", size, "init", "0x30005", "map",
                     "(x + i) | 0x10000", "combine",
                     "((a >> 16) * (b >> 16) << 16) | (((a & 0xffff) * (b >> 16) + b) & 0xffff)");
}

// CLSCOPE_TEST_ROUNDS makes the property tests longer.
static inline size_t rounds(size_t usual) {
    const char *factor = getenv("CLSCOPE_TEST_ROUNDS");
    return usual * (factor ? strtoul(factor, NULL, 10) : 1);
}
