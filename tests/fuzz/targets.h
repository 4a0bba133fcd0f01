// Each parser, and the code that then uses what it read, as a function of some bytes. libFuzzer and
// the test that replays its findings share them. They write a file in the working folder.
#pragma once

#include <stddef.h>
#include <stdint.h>

struct fuzz_target {
    const char *name; // NULL ends the table
    void (*run)(const uint8_t *bytes, size_t count);
};

extern const struct fuzz_target FUZZ_TARGETS[];
