// What the stages of a tuning share.
#pragma once

#include "formats/recorded.h"
#include "jobs/tuning.h"
#include "tune/search.h"

enum { MOST_LANES = 64 };

// A worker that builds and measures one trial after another. Lanes build at the same time, and the
// device's lock keeps their timing apart.
struct lane {
    struct worker *worker;
    size_t trial;
    struct point point;
    bool checking; // that the device still works, after a trial that failed
};

struct finalist {
    json_t *params;
    bool is_default, is_incumbent;
    double median_ms;
    json_t *rounds, *verdict;
};

enum tuning_stage { TUNING_SEARCH, TUNING_RACE, TUNING_ODD_SHAPES, TUNING_OVER };

struct tuning {
    struct job *job;
    const struct item *item; // NULL in a replay
    enum tuning_stage stage;
    struct run run;
    json_t *settings; // the run's `search`

    struct space space;
    struct search *search;
    struct recorded recorded;
    double budget_s, most_trials; // infinite for none
    double started, earlier_s;
    bool predicting, searched;

    struct trial *trials;
    size_t trial_count, ended; // `ended` leaves out those in flight or cut off
    double best_ms, slowest_ms;
    json_t *first;    // parameters to try before the search chooses
    json_t *suspects; // numbers of the trials that were in flight when clscope last died
    json_t *unsaved;  // trials by number
    double saved_at;
    json_t *default_params, *incumbent;

    struct lane lanes[MOST_LANES];
    size_t lane_count;

    struct finalist *finalists; // best first, once raced
    size_t finalist_count, odd_shape;
};

double tuning_elapsed(const struct tuning *tuning);
void tuning_stop(struct tuning *tuning, enum status status, const char *message);

// The search. trials_step is true once it is over.
void trials_adopt(struct tuning *tuning, const json_t *earlier_trials);
bool trials_step(struct tuning *tuning);
void trials_abandon(struct tuning *tuning, bool keep); // those in flight
void trials_save(struct tuning *tuning);
void trials_summarise(struct tuning *tuning);

// The finals, which end with tuning_stop.
void finals_start(struct tuning *tuning);
void finals_step(struct tuning *tuning);
void finals_release(struct tuning *tuning);
