// The UI does everything by the same commands as a script: an errand is one command line on its
// way.
#pragma once

#include "command/commands.h"
#include "command/relay.h"

struct ui;
struct errand;

typedef void errand_listener(struct ui *ui, struct errand *errand);

struct errand {
    json_t *words; // after "clscope"; NULL while there is no errand
    const struct job_kind *kind;
    struct relay relay;         // whose `error` is also that of a command line that cannot be read
    bool started, done, eager;  // eager: it has more to take in without waiting
    errand_listener *when_done; // optional
};

// The command, with those options of the UI's own command line that it takes.
json_t *errand_words(const struct ui *ui, const char *command);
void errand_add(json_t *words, ...) __attribute__((sentinel)); // strings, up to a NULL
char *errand_spell(const json_t *words); // as one would type it into a shell; the caller frees it

// Ends what the errand was doing, and reads `words`, which it takes. False on an error.
bool errand_prepare(struct errand *errand, json_t *words, errand_listener *when_done);
void errand_start(const struct ui *ui, struct errand *errand);
void errand_send(const struct ui *ui, struct errand *errand, json_t *words,
                 errand_listener *when_done); // both
bool errand_is_busy(const struct errand *errand);
bool errand_was_cancelled(const struct errand *errand);
bool errand_step(struct ui *ui, struct errand *errand); // true if it has just ended
void errand_release(struct errand *errand);

json_t *errand_member(const struct errand *errand,
                      const char *key); // of its result, once it is done
// False, and says why on the page, while it is under way or if it failed.
bool errand_is_ready(const struct errand *errand, struct page *page);
