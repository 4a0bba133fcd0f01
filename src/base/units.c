#include "base/units.h"

#include "base/mem.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <strings.h>

struct suffix {
    const char *name;
    double scale;
};

static const struct suffix COUNTS[] = {{"Gi", 0x1p30}, {"Mi", 0x1p20}, {"Ki", 0x1p10}, {"G", 1e9},
                                       {"M", 1e6},     {"k", 1e3},     {"", 1}};
static const struct suffix TIMES[] = {{"ms", 1e-3}, {"s", 1},     {"m", 60}, {"min", 60},
                                      {"h", 3600},  {"d", 86400}, {"", 1}};

static double scaled(const char *text, const struct suffix *suffixes, size_t count) {
    text += strspn(text, " ");
    if ((!isdigit((uint8_t)*text) && *text != '.') || strpbrk(text, "xX"))
        return NAN;
    char *end;
    const double value = strtod(text, &end);
    for (size_t i = 0; end != text && i < count; i++)
        if (strcasecmp(end + strspn(end, " "), suffixes[i].name) == 0)
            return value * suffixes[i].scale;
    return NAN;
}

bool units_parse_count(const char *text, uint64_t *count, struct error *err) {
    const double value = scaled(text, COUNTS, COUNT_OF(COUNTS));
    if (isnan(value) || fabs(value - round(value)) > 1e-6)
        return FAIL(err, ERROR_USAGE, "'%s' is not a count such as 1000, 16k or 64Mi", text);
    if (value >= 0x1p53)
        return FAIL(err, ERROR_USAGE, "'%s' is too large; counts end at 2^53", text);
    *count = (uint64_t)round(value);
    return true;
}

bool units_parse_time(const char *text, double *seconds, struct error *err) {
    *seconds = scaled(text, TIMES, COUNT_OF(TIMES));
    if (!(*seconds > 0 && *seconds < 1e10))
        return FAIL(err, ERROR_USAGE, "'%s' is not a time such as 500ms, 30s, 5m or 2h", text);
    return true;
}

bool units_parse_real(const char *text, double *value, struct error *err) {
    char *end;
    *value = strtod(text, &end);
    if (end == text || *end || !isfinite(*value))
        return FAIL(err, ERROR_USAGE, "'%s' is not a number such as 2 or 0.5", text);
    return true;
}

size_t units_parse_sides(const char *text, uint64_t *sides, size_t most, struct error *err) {
    for (size_t count = 0; count < most;) {
        const size_t length = strcspn(text, "xX");
        if (!units_parse_count(label_of("%.*s", (int)length, text).text, &sides[count++], err))
            return 0;
        if (!text[length])
            return count;
        text += length + 1;
    }
    error_set(err, ERROR_USAGE, "more than %zu sides", most);
    return 0;
}

struct label units_number(double value) {
    const double size = fabs(value);
    if (!isfinite(value))
        return label_of("-");
    if (size < 0.9995 || size >= 1e15)
        return label_of("%.3g", value);
    return label_of("%.*f", size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2, value);
}

static struct label with_unit(double value, const char *prefix, const char *unit) {
    return isfinite(value) ? label_of("%s %s%s", units_number(value).text, prefix, unit)
                           : label_of("-");
}

struct label units_ms_like(double ms, double model_ms) {
    const double size = isnan(model_ms) ? ms : model_ms;
    if (size < 0.9995)
        return with_unit(ms * 1e3, "u", "s");
    return size < 999.5 ? with_unit(ms, "m", "s") : with_unit(ms / 1e3, "", "s");
}

struct label units_ms(double ms) {
    return units_ms_like(ms, ms);
}

struct label units_bytes(double bytes) {
    static const char *const PREFIXES[] = {"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};
    size_t step = 0;
    for (; bytes >= 1024 && step + 1 < COUNT_OF(PREFIXES); step++)
        bytes /= 1024;
    if (bytes == floor(bytes) && bytes < 1024)
        return label_of("%.0f %sB", bytes, PREFIXES[step]);
    return with_unit(bytes, PREFIXES[step], "B");
}

struct label units_rate_like(double giga, double model_giga, const char *unit) {
    const double size = isnan(model_giga) ? giga : model_giga;
    if (size < 0.01)
        return with_unit(giga * 1e3, "M", unit);
    return size < 1e4 ? with_unit(giga, "G", unit) : with_unit(giga / 1e3, "T", unit);
}

struct label units_rate(double giga, const char *unit) {
    return units_rate_like(giga, giga, unit);
}

struct label units_count(uint64_t count) {
    size_t i = 0;
    while (*COUNTS[i].name && (count < 10000 || count % (uint64_t)COUNTS[i].scale))
        i++;
    return label_of("%" PRIu64 "%s", count / (uint64_t)COUNTS[i].scale, COUNTS[i].name);
}

struct label units_share(double share) {
    if (!isfinite(share))
        return label_of("-");
    return share < 0.01 ? label_of("under 1%%") : label_of("%.0f%%", 100 * share);
}

struct label units_joules(double joules) {
    if (!isfinite(joules))
        return label_of("-");
    if (joules < 1e-3)
        return label_of("%s uJ", units_number(joules * 1e6).text);
    if (joules < 1)
        return label_of("%s mJ", units_number(joules * 1e3).text);
    return label_of("%s J", units_number(joules).text);
}
