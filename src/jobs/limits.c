#include "jobs/limits.h"

// Values of a device's `nvidia_arch`. The plain one is NVIDIA's, but offers no tensor instruction.
enum { ARCH_NONE = 0, ARCH_PLAIN = 1, ARCH_AMPERE = 80, ARCH_HOPPER = 90 };

// Some drivers keep a few bytes of a group's local memory for themselves.
enum { DRIVERS_LOCAL_BYTES = 256 };

static bool may_lack_local_memory(const struct worker_reply *reply) {
    static const char *const SIGNS[] = {"local memory", "shared data", "CL_OUT_OF_RESOURCES"};
    for (size_t i = 0; i < COUNT_OF(SIGNS); i++)
        if (strstr(reply->message, SIGNS[i]) || strstr(text_get(&reply->run.build.log), SIGNS[i]))
            return reply->status != STATUS_OK;
    return false;
}

// The newest instructions are given up first.
static void give_up_some_ptx(struct device *limits) {
    const uint64_t arch = limits->nvidia_arch;
    if (arch == ARCH_HOPPER && !limits->lacks_tensor_maps)
        limits->lacks_tensor_maps = true;
    else if (arch == ARCH_HOPPER)
        limits->nvidia_arch = ARCH_AMPERE;
    else
        limits->nvidia_arch = arch >= ARCH_AMPERE ? ARCH_PLAIN : ARCH_NONE;
}

bool limits_lower(struct device *limits, const struct device *device,
                  const struct worker_reply *reply) {
    const uint64_t group_limit = reply->run.group_limit;
    if (group_limit && group_limit < limits->max_group)
        limits->max_group = group_limit;
    else if (limits->local_bytes == device->local_bytes &&
             limits->local_bytes > DRIVERS_LOCAL_BYTES && may_lack_local_memory(reply))
        limits->local_bytes -= DRIVERS_LOCAL_BYTES;
    else if (reply->status == STATUS_BUILD_FAILED && limits->nvidia_arch != ARCH_NONE)
        give_up_some_ptx(limits);
    else
        return false;
    return true;
}
