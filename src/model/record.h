// A record's JSON form is a table of its members, read in both directions.
#pragma once

#include "model/field.h"

enum member_type {
    MEMBER_TEXT,   // char[]; "" is null
    MEMBER_INT,    // int64_t
    MEMBER_SIZE,   // uint64_t
    MEMBER_REAL,   // double; NaN is null
    MEMBER_FLAG,   // bool
    MEMBER_STATUS, // enum status
    MEMBER_JSON,   // an owned json_t *; NULL is null
};

struct member {
    const char *key; // NULL ends the table
    enum member_type type;
    size_t offset, size;
};

#define MEMBER(record, name, type)                                                                 \
    {                                                                                              \
#name, MEMBER_##type, offsetof(struct record, name),                                       \
            sizeof(__typeof__(((struct record *)0)->name))                                         \
    }

json_t *record_to_json(const struct member *members, const void *record);
// Overwrites every member, without releasing what was there.
void record_from_json(const struct member *members, void *record, const json_t *object);
void record_release(const struct member *members, void *record);
