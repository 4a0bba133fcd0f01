// The part of Python's expressions that tuning problems use, plus C's `?:`, `&&`, `||` and `!`.
// Nothing in it can run or grow without bound.
#pragma once

#include "model/field.h"

enum {
    EXPR_MAX_SOURCE = 1 << 20,
    EXPR_MAX_DEPTH = 100,
    EXPR_MAX_STEPS = 1 << 20, // per evaluation; every list element made is a step
};

enum value_kind { VALUE_INT, VALUE_BOOL, VALUE_REAL, VALUE_TEXT, VALUE_LIST };

struct value {
    enum value_kind kind;
    uint32_t count; // of a list
    union {
        int64_t whole; // also a bool
        double real;
        const char *text;
        const struct value *items;
    };
};

struct expr;

// `names[i]` stands for `variables[i]` of every evaluation. NULL on an error.
struct expr *expr_parse(const char *source, const char *const *names, size_t name_count,
                        struct error *err);
void expr_free(struct expr *expr);
bool expr_uses(const struct expr *expr, size_t variable);

// Lists and strings in the result last until the next evaluation. A division by zero is
// ERROR_FAILED; every other error is ERROR_USAGE.
bool expr_eval(struct expr *expr, const struct value *variables, struct value *result,
               struct error *err);

uint64_t expr_steps(const struct expr *expr); // that the latest evaluation took

static inline struct value value_int(int64_t whole) {
    return (struct value){.kind = VALUE_INT, .whole = whole};
}

static inline struct value value_real(double real) {
    return (struct value){.kind = VALUE_REAL, .real = real};
}

static inline bool value_is_number(struct value value) {
    return value.kind <= VALUE_REAL;
}

static inline double value_number(struct value value) {
    return value.kind == VALUE_REAL ? value.real : (double)value.whole;
}

bool value_truth(struct value value);
bool value_equal(struct value a, struct value b);
json_t *value_to_json(struct value value);
struct value value_from_json(const json_t *scalar); // a string is borrowed
