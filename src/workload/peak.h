// The figures of `peak`, by what they measure.
#pragma once

enum peak_kind { PEAK_ARITHMETIC, PEAK_MEMORY, PEAK_CACHES, PEAK_HOST, PEAK_KINDS };

enum peak_kind peak_kind_of(const char *figure);
