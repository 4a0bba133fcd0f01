// The commands and their options: one pair of tables for the parser and for --help.
#pragma once

#include "jobs/job.h"
#include "report/page.h"

struct csv_form {
    const char *rows;    // the array of the result that gives the rows
    const char *columns; // members of a row, by paths such as device.name
};

struct command {
    const char *name; // NULL ends the table
    const char *arguments, *summary;
    size_t fewest, most; // arguments
    const struct job_kind *job;
    void (*report)(struct page *page, const json_t *result);
    struct csv_form csv;
};

struct invocation {
    const struct command *command; // NULL where none is named
    struct request request;
    bool json, csv, quiet, help, version;
};

enum option_type {
    OPTION_FLAG,
    OPTION_TEXT,
    OPTION_CHOICE,
    OPTION_LIST,
    OPTION_COUNT,
    OPTION_SEED, // a count that may be 0
    OPTION_TIME,
    OPTION_REAL,
    OPTION_WORKLOAD
};

struct option {
    const char *name; // NULL ends the table
    char letter;
    enum option_type type;
    const char *argument;
    size_t offset;        // in struct invocation
    const char *commands; // that take it; NULL for all
    const char *help;
    const char *choices; // for forms and completion; the parser insists on them for OPTION_CHOICE
};

extern const struct command COMMANDS[];
extern const struct option OPTIONS[];

const struct command *command_find(const char *name);
// By its name, or by its letter if that is not NUL; also a workload's option.
bool command_find_option(const char *name, char letter, struct option *found);
bool command_takes(const struct command *command, const struct option *option);

bool command_runs_workloads(const struct command *command);

// The caller frees each of these. The first two are separated by spaces.
char *command_names(void);
char *command_option_names(const struct command *command);
// A line for each thing that could stand for the last of at least two arguments.
char *command_complete(int argc, const char *const *argv);

// Fills as much of the invocation as it can, even on an error, so that --json is honoured.
bool invocation_parse(struct invocation *invocation, int argc, const char *const *argv,
                      struct error *err);
void invocation_release(struct invocation *invocation);

void help_write(struct page *page, const struct command *command); // of the program, where NULL
