#include "model/outputs.h"

#include <inttypes.h>
#include <math.h>

static const struct member LAUNCH_SIZE[] = {
    MEMBER(launch_size, kernel),
    MEMBER(launch_size, global),
    MEMBER(launch_size, local, OR_NULL),
    {0},
};
const struct record_type LAUNCH_SIZE_TYPE = RECORD_TYPE(launch_size, LAUNCH_SIZE);

static const struct member FINGERPRINT[] = {
    MEMBER(fingerprint, name),
    MEMBER(fingerprint, hash),
    MEMBER(fingerprint, exact_hash),
    MEMBER(fingerprint, sums, OPTIONAL),
    MEMBER(fingerprint, slack, OPTIONAL),
    MEMBER_AS("untouched", fingerprint, is_untouched, OPTIONAL),
    {0},
};
const struct record_type FINGERPRINT_TYPE = RECORD_TYPE(fingerprint, FINGERPRINT);

static const struct member PREVIOUS_VERSION[] = {
    MEMBER(previous_version, run),
    MEMBER(previous_version, median_ms),
    MEMBER(previous_version, same_params),
    {0},
};
const struct record_type PREVIOUS_VERSION_TYPE = RECORD_TYPE(previous_version, PREVIOUS_VERSION);

struct label launch_sides(const struct integers *sides, const char *separator) {
    struct label joined = {""};
    FOR_EACH (side, *sides)
        joined =
            label_of("%s%s%" PRId64, joined.text, side == sides->items ? "" : separator, *side);
    return joined;
}

struct label launch_local_name(const struct integers *local) {
    return local->count ? launch_sides(local, "x") : label_of("auto");
}

static bool are_alike(const struct fingerprint *a, const struct fingerprint *b) {
    if (text_equal(a->hash, b->hash))
        return true;
    if (!text_equal(a->exact_hash, b->exact_hash) || a->sums.count != b->sums.count)
        return false;
    for (size_t i = 0; i < a->sums.count; i++)
        if (!(fabs(a->sums.items[i] - b->sums.items[i]) <= fmax(a->slack, b->slack)))
            return false;
    return true;
}

static const struct fingerprint *find_named(const struct fingerprints *prints, const char *name) {
    FOR_EACH (print, *prints)
        if (text_equal(print->name, name))
            return print;
    return NULL;
}

// The places of the outputs that were written, and whose names `others` lacks.
static struct integers written_without_namesake(const struct fingerprints *prints,
                                                const struct fingerprints *others) {
    struct integers places = {0};
    FOR_EACH (print, *prints)
        if (!print->is_untouched && !find_named(others, print->name))
            integers_add(&places, print - prints->items);
    return places;
}

// What the pairs of outputs have shown so far.
struct pairing {
    bool has_pair;
    const struct fingerprint *changed; // the first that differs, on the second side
};

static void add_pair(struct pairing *pairing, const struct fingerprint *one,
                     const struct fingerprint *other) {
    pairing->has_pair = true;
    if (!pairing->changed && !are_alike(one, other))
        pairing->changed = other;
}

struct value fingerprints_differ(const struct fingerprints *a, const struct fingerprints *b,
                                 struct label *name) {
    struct pairing pairing = {0};
    FOR_EACH (one, *a) {
        const struct fingerprint *namesake = find_named(b, one->name);
        if (namesake)
            add_pair(&pairing, one, namesake);
    }
    struct integers only_a = written_without_namesake(a, b);
    struct integers only_b = written_without_namesake(b, a);
    const bool all_pair = only_a.count == only_b.count;
    for (size_t i = 0; all_pair && i < only_a.count; i++)
        add_pair(&pairing, &a->items[only_a.items[i]], &b->items[only_b.items[i]]);
    integers_release(&only_a);
    integers_release(&only_b);
    if (pairing.changed) {
        *name = label_of("%s", pairing.changed->name);
        return value_bool(true);
    }
    return pairing.has_pair && all_pair ? value_bool(false) : value_none();
}
