// What a shell can offer for the word being typed, from the parser's own tables.
#include "command/commands.h"
#include "workload/workload.h"

#define FILES "<files>" // which the shell lists itself

char *command_names(void) {
    struct text names = {0};
    for (const struct command *command = COMMANDS; command->name; command++)
        text_join(&names, " ", command->name);
    return text_take(&names);
}

char *command_option_names(const struct command *command) {
    struct text names = {0};
    for (const struct option *option = OPTIONS; option->name; option++)
        if (command_takes(command, option))
            text_join(&names, " ", option->name);
    for (const struct workload *const *at = WORKLOADS; *at && command_runs_workloads(command); at++)
        for (const struct workload_option *option = (*at)->options; option->name; option++)
            if (!text_has_word(text_get(&names), option->name))
                text_join(&names, " ", option->name);
    return text_take(&names);
}

static void add_words(struct text *lines, const char *prefix, const char *words) {
    for (const char *at = words; *at; at += strspn(at, " ")) {
        text_addf(lines, "%s%.*s\n", prefix, (int)strcspn(at, " "), at);
        at += strcspn(at, " ");
    }
}

static void add_tags(struct text *lines, const char *db) {
    struct error ignored = {0}; // a shell is no place for it
    char *path = store_path(db);
    struct store *store = store_open(path, false, &ignored);
    json_t *tags = store ? store_tags(store, &ignored) : NULL;
    FOR_EACH_ITEM (tag, tags) {
        text_add_printable(lines, json_string_value(tag), false);
        text_add(lines, "\n");
    }
    json_decref(tags);
    store_close(store);
    free(path);
}

// `kind` is a placeholder of the tables, such as FILE or [WHAT...].
static void add_values(struct text *lines, const char *kind, const char *db) {
    if (strstr(kind, "WHAT"))
        for (const struct workload *const *at = WORKLOADS; *at; at++)
            add_words(lines, "", (*at)->name);
    if (strstr(kind, "WHAT") || strstr(kind, "FILE") || strstr(kind, "LIBRARY"))
        add_words(lines, "", FILES);
    if (strstr(kind, "DEVICE"))
        add_words(lines, "", "all cpu gpu");
    if (strstr(kind, "RUN") || text_equal(kind, "A B"))
        add_words(lines, "", "all last");
    if (strstr(kind, "RUN") || text_equal(kind, "A B") || text_equal(kind, "TAG"))
        add_tags(lines, db);
}

char *command_complete(int argc, const char *const *argv) {
    struct invocation invocation;
    struct error ignored = {0}; // the line is not finished
    invocation_parse(&invocation, argc - 1, argv, &ignored);
    const char *word = argv[argc - 1], *before = argv[argc - 2];
    struct option option;
    struct text lines = {0};
    char *names = NULL;
    if (argc > 2 && before[0] == '-' && before[1] &&
        command_find_option(before + 2, (char)(before[1] == '-' || before[2] ? 0 : before[1]),
                            &option) &&
        option.argument) {
        add_words(&lines, "", option.choices ? option.choices : "");
        add_values(&lines, option.argument, invocation.request.db);
    } else if (*word == '-') {
        add_words(&lines, "--", names = command_option_names(invocation.command));
    } else if (invocation.command) {
        add_values(&lines, invocation.command->arguments, invocation.request.db);
    } else {
        add_words(&lines, "", names = command_names());
    }
    free(names);
    invocation_release(&invocation);
    return text_take(&lines);
}
