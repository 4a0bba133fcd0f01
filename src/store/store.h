// The database of runs. This folder holds all the SQL; docs/store.md describes the schema.
#pragma once

#include "model/run.h"

struct store;

// --db, else $CLSCOPE_DB, else the XDG data folder. The caller frees it.
char *store_path(const char *given);

// Brings an older schema up to date. To read, a missing file is an empty database and is not made.
// NULL on an error; a newer, foreign or damaged file is left as it is.
struct store *store_open(const char *path, bool to_write, struct error *err);
void store_close(struct store *store);

// Inserts the run and sets its id, or updates it if it has one. The runs that one open store saves
// form a batch, which is what `last` names. `trials` is an object of trials by their number, to be
// saved with it; a null deletes that trial, and a first member "all" deletes every one.
bool store_save(struct store *store, struct run *run, const json_t *trials, struct error *err);
// Stores a run from another database, with its trials, unless this one has it. `added` says which.
bool store_import(struct store *store, struct run *run, bool *added, struct error *err);
bool store_tag(struct store *store, const json_t *ids, const char *tag, bool move,
               struct error *err);
bool store_forget(struct store *store, const json_t *ids, struct error *err);

// Calls between these two are all stored or none is; the second commits unless `err` is set.
bool store_begin(struct store *store, struct error *err);
bool store_end(struct store *store, struct error *err);

// Reading. Each gives a new reference, or NULL on an error.

// The ids that RUNS names: an id, a tag, all, last or last~N. None is ERROR_USAGE.
json_t *store_select(struct store *store, const char *selector, struct error *err);

json_t *store_all(struct store *store, struct error *err);  // every id, even if there is none
json_t *store_tags(struct store *store, struct error *err); // some hundreds at most
// DETAIL_PROFILE is only `kernels` and `layers`.
enum detail { DETAIL_SUMMARY, DETAIL_PROFILE, DETAIL_WHOLE };
json_t *store_load(struct store *store, int64_t id, enum detail detail, struct error *err);

struct run_filter { // NULL matches anything
    const char *workload, *kind, *status, *source, *host, *tag, *since;
    const char *device; // an id, an index, a type, or part of the device's or platform's name
    const char *device_id, *model, *platform, *source_hash;
    const json_t *problem;
    const char *kernel;     // of a user's own problem
    const char *match;      // words, each of which is in some name of the run, in any letter case
    const char *order;      // one of STORE_ORDERS
    uint64_t offset, limit; // a limit of 0 is none
};

#define STORE_ORDERS "newest oldest fastest slowest workload host"
int64_t store_count(struct store *store, const struct run_filter *filter, struct error *err);
// Summaries; newest first, unless there is an order.
json_t *store_list(struct store *store, const struct run_filter *filter, struct error *err);

bool store_tag_is_valid(const char *tag, struct error *err);
