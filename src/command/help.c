#include "command/commands.h"
#include "workload/workload.h"

static void add_entry(struct page *page, struct label name, const char *help) {
    page_wrap(page, STYLE_PLAIN, label_of("  %-24s ", name.text).text, "%s", help);
}

static void add_options(struct page *page, const struct command *command) {
    page_gap(page);
    page_line(page, STYLE_HEADING, "Options");
    for (const struct option *option = OPTIONS; option->name; option++)
        if (command_takes(command, option))
            add_entry(page,
                      label_of("%s--%s %s",
                               option->letter ? label_of("-%c, ", option->letter).text : "",
                               option->name, option->argument ? option->argument : ""),
                      option->help);
}

static void add_workloads(struct page *page, bool only_tunable) {
    for (const struct workload *const *at = WORKLOADS; *at; at++) {
        if (only_tunable && !(*at)->tunable)
            continue;
        page_gap(page);
        page_line(page, STYLE_HEADING, "%s: %s", (*at)->name, (*at)->summary);
        for (const struct workload_option *option = (*at)->options; option->name; option++)
            add_entry(page,
                      label_of("--%s %s", option->name, option->argument ? option->argument : ""),
                      option->help);
    }
}

void help_write(struct page *page, const struct command *command) {
    if (command) {
        page_line(page, STYLE_PLAIN, "Usage: clscope %s %s%s[OPTIONS]", command->name,
                  command->arguments, *command->arguments ? " " : "");
        page_line(page, STYLE_PLAIN, "%s.", command->summary);
    } else {
        page_line(page, STYLE_PLAIN, "Usage: clscope [COMMAND] [OPTIONS]");
        page_wrap(page, STYLE_PLAIN, "",
                  "Diagnoses, profiles and tunes OpenCL devices. Without a command it opens the "
                  "terminal UI.");
        page_gap(page);
        page_line(page, STYLE_HEADING, "Commands");
        for (const struct command *at = COMMANDS; at->name; at++)
            page_wrap(page, STYLE_PLAIN,
                      label_of("  %-16s", label_of("%s %s", at->name, at->arguments).text).text,
                      "%s", at->summary);
    }
    add_options(page, command);
    if (command_runs_workloads(command))
        add_workloads(page, command && command->job == &JOB_TUNE);
    page_gap(page);
    page_wrap(page, STYLE_PLAIN, "",
              "WHAT is peak, gemm, reduce, scan, su3, net or the path of a T1 problem file. RUNS, "
              "A and B are an id, "
              "a tag, all, last or last~N. TIME is like 500ms, 30s or 2h; counts take k, M, G, Ki, "
              "Mi and Gi.%s",
              command ? "" : " `clscope COMMAND --help` and `man clscope` tell more.");
}
