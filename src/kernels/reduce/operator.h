// The inputs and the operator of a reduce or scan, on the host and for the kernel.
#pragma once

#include "kernels/data.h"
#include "workload/fold.h"

struct fold_data {
    struct fold fold;
    uint64_t size;
    struct buffer *x, *y;           // y is x where there is one input
    union number *xs, *ys, *mapped; // one chunk
    bool exact_op;                  // any order of combining gives the same bits on exact data
};

void operator_open(struct fold_data *op, struct bench *bench);
void operator_close(struct fold_data *op);

// Makes the chunk that starts at `first`, and gives its length.
size_t operator_make_chunk(struct fold_data *op, const struct bench *bench, uint64_t first);
void operator_write_chunk(const struct fold_data *op, struct bench *bench, uint64_t first,
                          size_t count);

static inline union number operator_combine(const struct fold_data *op, union number a,
                                            union number b) {
    if (op->fold.is_sum && !op->fold.map.precision->integer)
        return (union number){.real = a.real + b.real};
    return formula_eval(&op->fold.combine, (union number[]){a, b});
}

double operator_tolerance(const struct fold_data *op, const struct bench *bench);
// Holds a result against the reference; `squares` is the sum of its terms' squares.
void operator_check(struct bench *bench, struct verdict *verdict, const char *place,
                    union number got, union number want, double squares);

// Builds operator.cl, the operator and `source`.
struct program *operator_program(const struct fold_data *op, struct bench *bench,
                                 const char *source, json_t *defines);
