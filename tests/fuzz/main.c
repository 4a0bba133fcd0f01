// libFuzzer's entry. $CLSCOPE_FUZZ names the target.
#include "targets.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    const char *name = getenv("CLSCOPE_FUZZ");
    for (const struct fuzz_target *target = FUZZ_TARGETS; name && target->name; target++)
        if (strcmp(target->name, name) == 0) {
            target->run(bytes, count);
            return 0;
        }
    abort();
}
