#include "base/clock.h"

#include <time.h>

double clock_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

struct label clock_stamp(double seconds_ago) {
    const time_t then = time(NULL) - (time_t)seconds_ago;
    struct tm parts;
    struct label stamp = {{0}};
    if (gmtime_r(&then, &parts))
        strftime(stamp.text, sizeof stamp.text, "%Y-%m-%dT%H:%M:%SZ", &parts);
    return stamp;
}
