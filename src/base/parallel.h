// Host work on every core. Only workers may use it: the parent forks, and so keeps to one thread.
#pragma once

#include <stddef.h>

size_t parallel_cores(void); // that this process may run on
// Calls `work` for each index below `count`, in any order and on any thread. `progress`, which may
// be NULL, is called now and then on the caller's own thread.
void parallel_for(size_t count, void (*work)(void *owner, size_t index),
                  void (*progress)(void *owner), void *owner);
