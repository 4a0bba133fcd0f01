#include "command/commands.h"

#include "formats/results.h"
#include "report/report.h"

static void report_import(struct page *page, const json_t *result) {
    const size_t added = json_array_size(json_object_get(result, "runs"));
    if (added)
        report_history(page, result);
    if (json_object_get(result, "already_stored"))
        page_line(page, STYLE_PLAIN, "Runs imported: %zu; already stored: %zu.", added,
                  (size_t)field_size(result, "already_stored"));
}

static void report_forget(struct page *page, const json_t *result) {
    page_line(page, STYLE_PLAIN, "Runs forgotten: %zu.",
              json_array_size(json_object_get(result, "forgotten")));
}

const struct command COMMANDS[] = {
    {"devices",
     "",
     "List platforms and devices, with scores and the default",
     0,
     0,
     &JOB_DEVICES,
     report_devices,
     {"devices", "index id name vendor type platform driver score default"}},
    {"info",
     "[PATTERN]",
     "Show the properties and extensions that match",
     0,
     1,
     &JOB_INFO,
     report_info,
     {"devices.rows", "device name group text error"}},
    {"doctor",
     "",
     "Check the installation and the devices; give causes and fixes",
     0,
     0,
     &JOB_DOCTOR,
     report_doctor,
     {"checks", "name icd device status detail fix"}},
    {"run",
     "[WHAT...]",
     "Verify, time, profile and store workloads",
     0,
     SIZE_MAX,
     &JOB_RUN,
     report_results,
     {"runs", RESULTS_CSV_COLUMNS}},
    {"tune",
     "[WHAT...]",
     "Search parameters; later runs use the winner",
     0,
     SIZE_MAX,
     &JOB_TUNE,
     report_results,
     {"runs", RESULTS_CSV_COLUMNS}},
    {"history",
     "[WHAT]",
     "List stored runs, newest first",
     0,
     1,
     &JOB_HISTORY,
     report_history,
     {"runs", RESULTS_CSV_COLUMNS}},
    {"show",
     "RUNS...",
     "Show a run's profile, or a tuning's trials",
     1,
     SIZE_MAX,
     &JOB_SHOW,
     report_show,
     {"runs", RESULTS_CSV_COLUMNS}},
    {"compare",
     "A B",
     "Compare the runs B against the runs A",
     2,
     2,
     &JOB_COMPARE,
     report_compare,
     {"pairs", "workload problem host device a b a_ms b_ms speedup interval verdict outlier "
               "methods_differ"}},
    {"export",
     "RUNS...",
     "Write runs for other tools, or a winner as a C header",
     1,
     SIZE_MAX,
     &JOB_EXPORT,
     NULL,
     {"runs", RESULTS_CSV_COLUMNS}},
    {"import",
     "FILE...",
     "Add clscope's exports or databases, or other tuners' results",
     1,
     SIZE_MAX,
     &JOB_IMPORT,
     report_import,
     {"runs", RESULTS_CSV_COLUMNS}},
    {"tag",
     "RUNS NAME",
     "Name runs",
     2,
     2,
     &JOB_TAG,
     report_history,
     {"runs", RESULTS_CSV_COLUMNS}},
    {"forget", "RUNS...", "Delete runs", 1, SIZE_MAX, &JOB_FORGET, report_forget, {NULL, NULL}},
    {0},
};

#define OWN(member) offsetof(struct invocation, member)
#define ASK(member) offsetof(struct invocation, request.member)
#define PROBING "devices info doctor run tune"

const struct option OPTIONS[] = {
    {"device", 'd', OPTION_TEXT, "DEVICE", ASK(device), PROBING " history",
     "an index, an id, cpu, gpu, all, or part of a device's or platform's name", NULL},
    {"icd", 0, OPTION_LIST, "LIBRARY", ASK(icds), PROBING, "add a driver that is not registered",
     NULL},
    {"timeout", 0, OPTION_TIME, "TIME", ASK(timeout), PROBING,
     "give up on a phase after this long (60s; 20s to list devices)", NULL},
    {"soak", 0, OPTION_TIME, "TIME", ASK(soak), "doctor",
     "also repeat verified workloads for this long", NULL},

    {"precision", 0, OPTION_WORKLOAD, "NAME", 0, "run tune",
     "fp32, fp64 or fp16; for reduce and scan also i32 or i64", "fp32 fp16 fp64 i32 i64"},
    {"samples", 0, OPTION_COUNT, "N", ASK(samples), "run tune", "take exactly this many samples",
     NULL},
    {"seed", 0, OPTION_SEED, "N", ASK(seed), "run tune", "for the inputs and the search (0)", NULL},
    {"tag", 0, OPTION_LIST, "TAG", ASK(tags), "run tune import history",
     "tag the runs; in history, list only those", NULL},
    {"no-store", 0, OPTION_FLAG, NULL, ASK(no_store), "run tune", "leave the database as it is",
     NULL},

    {"params", 0, OPTION_TEXT, "\"A=1 B=2\"", ASK(params), "run",
     "use these, and defaults for the rest", NULL},
    {"params-from", 0, OPTION_TEXT, "RUN", ASK(params_from), "run",
     "use the parameters of a stored run", NULL},
    {"defaults", 0, OPTION_FLAG, NULL, ASK(defaults), "run", "ignore stored tunings", NULL},
    {"repeat", 0, OPTION_COUNT, "N", ASK(repeat), "run", "make N runs, each in a fresh worker",
     NULL},
    {"tune", 0, OPTION_TIME, "TIME", ASK(tune_first), "run",
     "tune each workload for this long first", NULL},

    {"strategy", 0, OPTION_TEXT, "NAME", ASK(strategy), "tune",
     "auto, full, random, annealing or pso", "auto full random annealing pso"},
    {"model", 0, OPTION_TEXT, "NAME", ASK(model), "tune",
     "then fit a linear or neural model, and measure its top predictions", "linear neural"},
    {"search", 0, OPTION_TEXT, "\"KEY=VALUE\"", ASK(search), "tune",
     "settings: fraction, temperature, swarm_size, influence_global, influence_local, "
     "influence_random, validation, top",
     NULL},
    {"budget", 0, OPTION_TIME, "TIME", ASK(budget), "tune",
     "search for this long (30s, unless there is another limit)", NULL},
    {"trials", 0, OPTION_COUNT, "N", ASK(trials), "tune", "stop after N trials", NULL},
    {"fraction", 0, OPTION_REAL, "F", ASK(fraction), "tune", "stop after this share of the space",
     NULL},
    {"jobs", 0, OPTION_COUNT, "N", ASK(jobs), "tune",
     "build N candidates at once (one for each core, up to 16)", NULL},
    {"resume", 0, OPTION_TEXT, "RUNS", ASK(resume), "tune", "go on with a tuning, or join shards",
     NULL},
    {"shard", 0, OPTION_TEXT, "K/N", ASK(shard), "tune", "search only part K of N", NULL},
    {"count", 0, OPTION_FLAG, NULL, ASK(count), "tune history",
     "in tune, only give the size of the space; in history, also count all that match", NULL},
    {"replay", 0, OPTION_TEXT, "FILE", ASK(replay), "tune",
     "search a Kernel Tuner cache or T4 file, without a device", NULL},

    {"host", 0, OPTION_TEXT, "NAME", ASK(host), "history", "only runs from this host", NULL},
    {"kind", 0, OPTION_CHOICE, "KIND", ASK(kind), "history", "only run or only tune", "run tune"},
    {"since", 0, OPTION_TEXT, "WHEN", ASK(since), "history",
     "only from a date (2026-01-31) or a time ago (2h, 7d)", NULL},
    {"limit", 0, OPTION_COUNT, "N", ASK(limit), "history", "at most N runs (50)", NULL},
    {"offset", 0, OPTION_SEED, "N", ASK(offset), "history", "leave out the first N runs", NULL},
    {"match", 0, OPTION_TEXT, "WORDS", ASK(match), "history",
     "only runs whose names, problem or tags hold each word", NULL},
    {"sort", 0, OPTION_CHOICE, "ORDER", ASK(sort), "history",
     "newest, oldest, fastest, slowest, workload or host", STORE_ORDERS},
    {"trend", 0, OPTION_FLAG, NULL, ASK(trend), "history",
     "chart each problem's speed, with changes of driver", NULL},
    {"fail-slower", 0, OPTION_TEXT, "PERCENT", ASK(fail_slower), "compare",
     "exit with 4 if a pair is surely slower by more, broken or missing", NULL},
    {"format", 0, OPTION_CHOICE, "NAME", ASK(format), "export",
     "json (the default), csv, trace, t4, cltune-json, cltune-csv or header", RESULTS_FORMATS},
    {"output", 'o', OPTION_TEXT, "FILE", ASK(output), "export", "write to this file", NULL},
    {"move", 0, OPTION_FLAG, NULL, ASK(move), "tag", "take the tag off all other runs", NULL},

    {"json", 0, OPTION_FLAG, NULL, OWN(json), NULL, "print one JSON object", NULL},
    {"csv", 0, OPTION_FLAG, NULL, OWN(csv), NULL, "print the table as CSV", NULL},
    {"db", 0, OPTION_TEXT, "FILE", ASK(db), NULL,
     "the database ($CLSCOPE_DB, else ~/.local/share/clscope/clscope.db)", NULL},
    {"quiet", 'q', OPTION_FLAG, NULL, OWN(quiet), NULL, "no progress and no warnings", NULL},
    {"verbose", 'v', OPTION_FLAG, NULL, ASK(verbose), NULL, "also show what drivers print", NULL},
    {"help", 'h', OPTION_FLAG, NULL, OWN(help), NULL, "show this help", NULL},
    {"version", 0, OPTION_FLAG, NULL, OWN(version), NULL, "show the version", NULL},
    {0},
};

const struct command *command_find(const char *name) {
    const struct command *command = COMMANDS;
    while (command->name && !text_equal(command->name, name))
        command++;
    return command->name ? command : NULL;
}

bool command_runs_workloads(const struct command *command) {
    return command && (command->job == &JOB_RUN || command->job == &JOB_TUNE);
}

bool command_takes(const struct command *command, const struct option *option) {
    return !option->commands ||
           text_has_word(option->commands, command ? command->name : "devices");
}
