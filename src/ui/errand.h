// The UI does everything by the same commands as a script: an errand is one command line and its
// job.
#pragma once

#include "command/commands.h"

enum { ERRAND_MOST_NOTES = 20 };

struct ui;

struct errand {
    json_t *words; // after "clscope"; NULL while there is no errand
    struct invocation invocation;
    struct error error; // why it could not be read or done
    struct job *job;    // NULL until it has been started
    json_t *notes;
    bool done;
    void (*when_done)(struct ui *ui, struct errand *errand); // optional
};

// The command, with those options of the UI's own command line that it takes.
json_t *errand_words(const struct ui *ui, const char *command);
void errand_add(json_t *words, ...) __attribute__((sentinel)); // strings, up to a NULL
char *errand_spell(const json_t *words); // as one would type it into a shell; the caller frees it

// Ends what the errand was doing, and reads `words`, which it takes. False on an error.
bool errand_prepare(struct errand *errand, json_t *words);
void errand_start(const struct ui *ui, struct errand *errand);
// Both of the above.
void errand_send(const struct ui *ui, struct errand *errand, json_t *words,
                 void (*when_done)(struct ui *, struct errand *));
bool errand_is_busy(const struct errand *errand);
bool errand_step(struct ui *ui, struct errand *errand); // true if it has just ended
void errand_release(struct errand *errand);

json_t *errand_member(const struct errand *errand,
                      const char *key); // of its result, once it is done
// False, and says why on the page, while it is under way or if it failed.
bool errand_is_ready(const struct errand *errand, struct page *page);
