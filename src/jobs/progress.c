#include "jobs/job.h"
#include "model/record.h"

static const struct member PROGRESS[] = {
    {"title", MEMBER_TEXT, offsetof(struct progress, title), sizeof(struct label)},
    MEMBER(progress, phase, TEXT),
    MEMBER(progress, done, SIZE),
    MEMBER(progress, total, SIZE),
    MEMBER(progress, tuning, FLAG),
    MEMBER(progress, trials, SIZE),
    MEMBER(progress, share, REAL),
    MEMBER(progress, best_ms, REAL),
    MEMBER(progress, seconds_left, REAL),
    {0},
};

json_t *progress_to_json(const struct progress *progress) {
    return record_to_json(PROGRESS, progress);
}

void progress_from_json(struct progress *progress, const json_t *object) {
    record_from_json(PROGRESS, progress, object);
}
