// Keeps the clscope processes of one host from disturbing each other's timing.
#pragma once

#include "model/device.h"

enum lock_mode { LOCK_FREE, LOCK_SHARED, LOCK_ALONE };

struct device_lock {
    int gate, main; // -1 where the lock's files cannot be had; locking then does nothing
    enum lock_mode mode;
};

void lock_open(struct device_lock *lock, const struct device *device);
// False if it would have to wait and `wait` is false.
bool lock_set(struct device_lock *lock, enum lock_mode mode, bool wait);
