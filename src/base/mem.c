#include "base/mem.h"

#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

static void *checked(void *block) {
    if (!block) {
        fputs("clscope: out of memory\n", stderr);
        abort();
    }
    return block;
}

void *mem_alloc(size_t count, size_t size) {
    return checked(calloc(MAX(count, 1), MAX(size, 1)));
}

void *mem_resize(void *block, size_t count, size_t size) {
    return checked(reallocarray(block, MAX(count, 1), MAX(size, 1)));
}

char *mem_strdup(const char *text) {
    return checked(strdup(text));
}

void *mem_grow(void *array, size_t count, size_t size) {
    // The capacity is always the next power of two, so it need not be stored.
    char *grown = (count & (count - 1)) == 0 ? mem_resize(array, count * 2, size) : array;
    memset(grown + count * size, 0, size);
    return grown;
}

// The number after `key` at the start of a line; UINT64_MAX where there is none.
static uint64_t read_limit(const char *path, const char *key, uint64_t unit) {
    uint64_t limit = UINT64_MAX;
    FILE *file = fopen(path, "re");
    if (!file)
        return limit;
    char line[256];
    while (fgets(line, sizeof line, file))
        if (strncmp(line, key, strlen(key)) == 0) {
            const uint64_t value = strtoull(line + strlen(key), NULL, 10);
            limit = value ? value * unit : limit;
        }
    fclose(file);
    return limit;
}

uint64_t mem_host_available(void) {
    const uint64_t host = read_limit("/proc/meminfo", "MemAvailable:", 1024);
    const uint64_t group = read_limit("/sys/fs/cgroup/memory.max", "", 1);
    struct rlimit space = {.rlim_cur = RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &space);
    return MIN(MIN(host, group), (uint64_t)space.rlim_cur);
}
