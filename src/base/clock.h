#pragma once

#include "base/text.h"

double clock_now(void); // seconds, monotonic

// UTC as 2026-01-31T10:00:00Z, which sorts as text.
struct label clock_stamp(double seconds_ago);
struct label clock_stamp_at(int64_t seconds_since_1970);
