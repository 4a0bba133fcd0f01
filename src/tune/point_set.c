// A set of points, kept as their 64-bit hashes.
#include "base/mem.h"
#include "tune/space.h"

uint64_t point_hash(const struct point *point) {
    return hash_bytes(0, point, sizeof *point);
}

static uint64_t key_of(const struct point *point) {
    return point_hash(point) | UINT64_C(1) << 63; // zero marks a free slot
}

static uint64_t *slot_of(const struct point_set *set, uint64_t key) {
    size_t at = key % set->capacity;
    while (set->slots[at] && set->slots[at] != key)
        at = (at + 1) % set->capacity;
    return &set->slots[at];
}

bool point_set_add(struct point_set *set, const struct point *point) {
    if (set->count * 2 >= set->capacity) {
        const struct point_set old = *set;
        set->capacity = old.capacity * 2 + 61;
        set->slots = mem_alloc(set->capacity, sizeof *set->slots);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.slots[i])
                *slot_of(set, old.slots[i]) = old.slots[i];
        free(old.slots);
    }
    const uint64_t key = key_of(point);
    uint64_t *slot = slot_of(set, key);
    if (*slot)
        return false;
    *slot = key;
    set->count++;
    return true;
}

bool point_set_has(const struct point_set *set, const struct point *point) {
    return set->count && *slot_of(set, key_of(point));
}

void point_set_release(struct point_set *set) {
    free(set->slots);
    *set = (struct point_set){0};
}
