// Options are matched whole: an abbreviation that works today would break when an option is added.
#include "base/mem.h"
#include "base/spelling.h"
#include "base/units.h"
#include "command/commands.h"
#include "workload/workload.h"

struct given {
    struct option option;
    const char *value;
};

bool command_find_option(const char *name, char letter, struct option *found) {
    for (const struct option *option = OPTIONS; option->name; option++)
        if (letter ? option->letter == letter : text_equal(option->name, name)) {
            *found = *option;
            return true;
        }
    for (const struct workload *const *workload = WORKLOADS; *workload && !letter; workload++)
        for (const struct workload_option *option = (*workload)->options; option->name; option++)
            if (text_equal(option->name, name)) {
                *found = (struct option){.name = option->name,
                                         .type = OPTION_WORKLOAD,
                                         .argument = option->argument,
                                         .commands = "run tune",
                                         .help = option->help,
                                         .choices = option->choices};
                return true;
            }
    return false;
}

static bool store_value(struct invocation *invocation, const struct option *option,
                        const char *value, struct error *err) {
    void *place = (char *)invocation + option->offset;
    switch (option->type) {
    case OPTION_FLAG:
        return *(bool *)place = true;
    case OPTION_TEXT:
        *(const char **)place = value;
        return *value || FAIL(err, ERROR_USAGE, "it is empty");
    case OPTION_CHOICE:
        *(const char **)place = value;
        return (text_has_word(option->choices, value) && !strchr(value, ' ')) ||
               FAIL(err, ERROR_USAGE, "--%s cannot be '%s'; it can be: %s", option->name, value,
                    option->choices);
    case OPTION_LIST:
        return json_array_append_new(*(json_t **)place, field_new_text(value)) == 0;
    case OPTION_WORKLOAD:
        return json_object_set_new(invocation->request.options, option->name,
                                   field_new_text(value)) == 0;
    case OPTION_TIME:
        return units_parse_time(value, place, err);
    case OPTION_REAL:
        return units_parse_real(value, place, err) &&
               (*(double *)place > 0 || FAIL(err, ERROR_USAGE, "it must be above 0"));
    default:
        return units_parse_count(value, place, err) &&
               (option->type == OPTION_SEED ||
                (*(uint64_t *)place >= 1 && *(uint64_t *)place <= 100000000) ||
                FAIL(err, ERROR_USAGE, "it must be from 1 to 100M"));
    }
}

// Takes `names`.
static bool refuse_unknown(const char *noun, const char *typed, char *names, const char *prefix,
                           struct error *err) {
    const struct label hint = spelling_hint(names, typed + strspn(typed, "-"), prefix);
    free(names);
    return FAIL(err, ERROR_USAGE, *prefix ? "there is no %s %s%s" : "there is no %s '%s'%s", noun,
                typed,
                *hint.text ? hint.text
                : *prefix  ? "; `clscope COMMAND --help` lists them"
                           : "; `clscope --help` lists them");
}

// Reads the option at argv[*at], and its value.
static bool read_option(const struct command *command, int argc, const char *const *argv, int *at,
                        struct given *given, struct error *err) {
    const char *word = argv[*at];
    const bool is_long = word[1] == '-';
    const size_t length = is_long ? strcspn(word, "=") : 2;
    // "-size 3" is a long option short of a dash, and "-device gpu" no -d with "evice" for its
    // value.
    struct option meant;
    if ((!is_long && word[2] && command_find_option(word + 1, 0, &meant)) ||
        !command_find_option(label_of("%.*s", (int)length - 2, word + 2).text,
                             (char)(is_long ? 0 : word[1]), &given->option))
        return refuse_unknown("option", label_of("%.*s", (int)strcspn(word, "="), word).text,
                              command_option_names(command), "--", err);
    given->value = word + length + (is_long && word[length]);
    if (!given->option.argument)
        return !word[length] || FAIL(err, ERROR_USAGE, "--%s takes no value", given->option.name);
    if (!word[length] && *at + 1 == argc)
        return FAIL(err, ERROR_USAGE, "--%s needs a value: %s", given->option.name,
                    given->option.argument);
    if (!word[length])
        given->value = argv[++*at];
    return true;
}

static void read_word(struct invocation *invocation, const char *word, struct error *err) {
    if (invocation->command)
        json_array_append_new(invocation->request.arguments, field_new_text(word));
    else if (text_equal(word, "help"))
        invocation->help = true;
    else if (!(invocation->command = command_find(word)))
        refuse_unknown("command", word, command_names(), "", err);
}

static bool check_whole(const struct invocation *invocation, const struct given *given,
                        size_t count, struct error *err) {
    const struct command *command = invocation->command;
    for (size_t i = 0; i < count; i++)
        if (!command_takes(command, &given[i].option))
            return FAIL(err, ERROR_USAGE, "--%s is an option of: %s", given[i].option.name,
                        given[i].option.commands);
    const size_t arguments = json_array_size(invocation->request.arguments);
    if (command && (arguments < command->fewest || arguments > command->most))
        return FAIL(err, ERROR_USAGE, "usage: clscope %s %s%s[OPTIONS]", command->name,
                    command->arguments, *command->arguments ? " " : "");
    if (invocation->csv &&
        (invocation->json || (command && !command->csv.rows) || invocation->request.count))
        return FAIL(err, ERROR_USAGE,
                    "--csv needs a command that gives a table, and excludes --json");

    return true;
}

bool invocation_parse(struct invocation *invocation, int argc, const char *const *argv,
                      struct error *err) {
    *invocation = (struct invocation){.request = {.icds = json_array(),
                                                  .arguments = json_array(),
                                                  .options = json_object(),
                                                  .tags = json_array()}};
    struct given *given = mem_alloc((size_t)argc, sizeof *given);
    size_t count = 0;
    bool only_words = false;
    for (int at = 1; at < argc; at++) {
        struct error own = {0};
        if (!only_words && text_equal(argv[at], "--"))
            only_words = true;
        else if (only_words || argv[at][0] != '-' || !argv[at][1])
            read_word(invocation, argv[at], &own);
        else if (read_option(invocation->command, argc, argv, &at, &given[count], &own) &&
                 store_value(invocation, &given[count].option, given[count].value, &own))
            count++;
        else if (strncmp(own.message, "--", 2) != 0 && given[count].option.name)
            error_prefix(&own, "--%s", given[count].option.name);
        if (own.kind && !err->kind)
            *err = own;
    }
    if (!err->kind && !invocation->help && !invocation->version)
        check_whole(invocation, given, count, err);
    if (invocation->csv && !invocation->request.format)
        invocation->request.format = "csv";
    free(given);
    return !err->kind;
}

void invocation_release(struct invocation *invocation) {
    json_decref(invocation->request.icds);
    json_decref(invocation->request.arguments);
    json_decref(invocation->request.options);
    json_decref(invocation->request.tags);
}
