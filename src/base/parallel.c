#include "base/parallel.h"

#include "base/mem.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { MOST_THREADS = 32 };

struct loop {
    size_t count;
    atomic_size_t next;
    void (*work)(void *owner, size_t index);
    void *owner;
};

size_t parallel_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
}

static void take_turns(struct loop *loop, void (*progress)(void *owner)) {
    for (size_t index; (index = atomic_fetch_add(&loop->next, 1)) < loop->count;) {
        loop->work(loop->owner, index);
        if (progress)
            progress(loop->owner);
    }
}

static void *help(void *loop) {
    take_turns(loop, NULL);
    return NULL;
}

void parallel_for(size_t count, void (*work)(void *owner, size_t index),
                  void (*progress)(void *owner), void *owner) {
    struct loop loop = {.count = count, .work = work, .owner = owner};
    pthread_t helpers[MOST_THREADS];
    const size_t threads = MIN(MIN(parallel_cores(), count), MOST_THREADS);
    size_t started = 0;
    while (started + 1 < threads && pthread_create(&helpers[started], NULL, help, &loop) == 0)
        started++;
    take_turns(&loop, progress);
    while (started)
        pthread_join(helpers[--started], NULL);
}
