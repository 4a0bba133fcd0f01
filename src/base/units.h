// Quantities as users type and read them.
#pragma once

#include "base/text.h"

bool units_parse_count(const char *text, uint64_t *count, struct error *err); // 12, 3k, 64Mi
bool units_parse_time(const char *text, double *seconds, struct error *err);  // 500ms, 30s, 5m, 2h
bool units_parse_real(const char *text, double *value, struct error *err);

// Reads counts joined by "x" into `sides`; gives how many there were, or 0 on an error.
size_t units_parse_sides(const char *text, uint64_t *sides, size_t most, struct error *err);

// Each gives "-" for a value that is not finite.
struct label units_number(double value); // three significant digits, or all of the whole part
struct label units_ms(double ms);
struct label units_ms_like(double ms, double model_ms); // in the unit that the model gets
struct label units_joules(double joules);
struct label units_share(double share); // in whole percent, or "under 1%"
struct label units_bytes(double bytes);
struct label units_rate(double giga, const char *unit); // "51.2 TFLOP/s" from 51200 and "FLOP/s"
struct label units_rate_like(double giga, double model_giga, const char *unit);
struct label units_count(uint64_t count); // exact, with a suffix where one fits
