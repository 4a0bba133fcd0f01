#include "probe/binary_cache.h"

#include "base/files.h"
#include "base/mem.h"
#include "base/rng.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

// A key's low bits choose its file, which bounds the cache without any sweeping.
enum { SLOTS = 1024 };

struct header {
    uint64_t key, checksum;
    double build_seconds;
};

static char *path_of(uint64_t key) {
    return files_xdg_path("XDG_CACHE_HOME", ".cache",
                          label_of("programs/%03" PRIx64, key % SLOTS).text);
}

static uint64_t checksum_of(const struct cache_entry *entry) {
    return hash_bytes(hash_bytes(0, &entry->build_seconds, sizeof entry->build_seconds),
                      text_get(&entry->binary), entry->binary.length);
}

void binary_cache_read(uint64_t key, struct cache_entry *entry) {
    *entry = (struct cache_entry){0};
    char *path = path_of(key);
    FILE *file = path ? fopen(path, "rbe") : NULL;
    free(path);
    if (!file)
        return;
    struct header header;
    if (fread(&header, sizeof header, 1, file) == 1 && header.key == key) {
        char chunk[1 << 16];
        for (size_t count; (count = fread(chunk, 1, sizeof chunk, file)) > 0;)
            text_add_bytes(&entry->binary, chunk, count);
        entry->build_seconds = header.build_seconds;
        if (checksum_of(entry) != header.checksum) {
            text_free(&entry->binary);
            entry->build_seconds = 0;
        }
    }
    fclose(file);
}

void binary_cache_write(uint64_t key, const struct cache_entry *entry) {
    char *path = path_of(key);
    struct error ignored;
    struct text content = {0};
    const struct header header = {key, checksum_of(entry), entry->build_seconds};
    text_add_bytes(&content, (const char *)&header, sizeof header);
    text_add_bytes(&content, text_get(&entry->binary), entry->binary.length);
    if (path && files_make_parents(path, &ignored))
        files_replace(path, content.data, content.length, &ignored);
    text_free(&content);
    free(path);
}
