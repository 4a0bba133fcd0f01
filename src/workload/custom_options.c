// The options of a user's kernel, and the input of a task that they come to.
#include "base/files.h"
#include "base/paths.h"
#include "expr/expr.h"
#include "formats/kernel_file.h"
#include "workload/custom.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

const struct workload_option CUSTOM_OPTIONS[] = {
    {"kernel", "NAME", "which kernel of a .cl file, if it has several", NULL, "the only one"},
    {"global", "X[,Y[,Z]]", "its work-items, as expressions over variables and parameters", NULL,
     NULL},
    {"local", "X[,Y[,Z]]", "its work-group; without this the driver chooses, and tune searches",
     NULL, "the driver's choice"},
    {"arg", "NAME=COUNT|FILE.npy",
     "a buffer's size or contents; the default is one random element for each work-item", NULL,
     "random, one for each work-item"},
    {"fill", "NAME=EXPR", "a buffer's contents, as a constant or an expression over i", NULL, NULL},
    {"vary", "NAME=V,V,...", "a macro to tune, and its values", NULL, NULL},
    {"where", "EXPR", "a condition that a configuration must meet", NULL, NULL},
    {"operations", "EXPR", "the arithmetic of one launch, for a rate and a roofline", NULL,
     "not known"},
    {"build-options", "TEXT", "for the compiler", NULL, NULL},
    {"set", "NAME=V[,V...]", "a variable or a scalar argument; several values sweep", NULL, NULL},
    {"expect", "NAME=FILE.npy", "the right content of an output", NULL, NULL},
    {"save", "DIR", "write the outputs as DIR/NAME.npy, and the inputs under DIR/inputs", NULL,
     NULL},
    {"no-check", NULL, "its configurations differ by design, so do not compare them", NULL, NULL},
    {0},
};

struct strings custom_option_values(const struct settings *options, const char *name) {
    const struct value given = settings_value(options, name);
    struct strings values = {0};
    for (size_t i = 0; given.kind == VALUE_LIST && i < given.count; i++)
        strings_add(&values, given.items[i].text);
    return values;
}

bool custom_option_has_second_name(const char *value) {
    struct strings parts = strings_split_list(value);
    bool has_name = false;
    for (size_t i = 1; i < parts.count; i++) {
        char *rest = parts.items[i];
        const char *name = text_trim(strsep(&rest, "="));
        has_name |= rest && *rest != '=' && text_is_identifier(name);
    }
    strings_release(&parts);
    return has_name;
}

struct settings custom_option_pairs(const struct settings *options, const char *option,
                                    struct error *err) {
    struct strings values = custom_option_values(options, option);
    struct settings pairs = {0};
    FOR_EACH (value, values) {
        char *text = *value;
        const char *name = text_trim(strsep(&text, "="));
        if (!text || !*name || !*text_trim(text))
            error_set(err, ERROR_USAGE, "--%s needs the form NAME=VALUE, and has '%s%s'", option,
                      name, text ? "=" : "");
        else if (custom_option_has_second_name(text))
            error_set(err, ERROR_USAGE, "--%s %s=%s: give each name its own --%s", option, name,
                      text, option);
        else if (settings_has(&pairs, name))
            error_set(err, ERROR_USAGE, "--%s names %s twice", option, name);
        else
            settings_set_text(&pairs, name, text_trim(text));
    }
    strings_release(&values);
    return pairs;
}

// A number in any usual spelling, an expression of numbers, or a word. A word borrows from `text`.
static struct value value_of(const char *name, const char *text, struct error *err) {
    char *end;
    const double real = strtod(text, &end);
    if (end > text && isfinite(real) && (text_equal(end, "f") || text_equal(end, "F")))
        return value_real(real);
    if (text_is_identifier(text))
        return value_text(text);
    struct strings written_out = kernel_file_split(text);
    struct value value = value_none();
    struct error own = {0};
    struct expr *expr =
        written_out.count == 1 ? expr_parse(*written_out.items, NULL, 0, &own) : NULL;
    if (!expr || !expr_eval(expr, NULL, &value, &own) || !value_is_number(value) ||
        !isfinite(value_number(value))) {
        value = value_none();
        error_set(err, ERROR_USAGE, "--set %s: '%s' is not a number such as 2, 0.5, 16Mi or 2**20",
                  name, text);
    }
    expr_free(expr);
    strings_release(&written_out);
    return value;
}

static struct settings variables_of(const struct settings *options, struct error *err) {
    struct settings texts = custom_option_pairs(options, "set", err);
    struct settings variables = {0};
    FOR_EACH (text, texts)
        settings_set(&variables, text->name, value_of(text->name, text->value.text, err));
    settings_release(&texts);
    return variables;
}

// Workers, and a resumed tuning, may start from another folder.
static void set_absolute(struct text *absolute, const char *path) {
    char *here = *path == '/' ? NULL : getcwd(NULL, 0);
    text_set(absolute, here);
    text_join(absolute, "/", path);
    path_set(absolute, text_get(absolute));
    free(here);
}

static void read_expected(const struct settings *expected, struct task_input *input) {
    FOR_EACH (output, *expected) {
        struct text path = {0};
        set_absolute(&path, output->value.text);
        settings_set_text(&input->expect, output->name, path.data);
        text_free(&path);
    }
}

static void read_for_problem_file(const struct task_order *order, struct task_input *input,
                                  struct error *err) {
    FOR_EACH (option, *order->options)
        if (text_has_word(CUSTOM_SOURCE_OPTIONS, option->name))
            error_set(err, ERROR_USAGE, "--%s describes a .cl file; %s says that itself",
                      option->name, order->file);
    struct settings expected = custom_option_pairs(order->options, "expect", err);
    read_expected(&expected, input);
    settings_release(&expected);
    input->variables = variables_of(order->options, err);
    input->no_check = settings_has(order->options, "no-check");
}

static void read_for_source(const struct task_order *order, const char *folder,
                            struct task_input *input, struct error *err) {
    const struct settings *given = order->options;
    struct kernel_options options = {.path = order->file,
                                     .kernel = settings_text_or(given, "kernel", NULL),
                                     .global = settings_text_or(given, "global", NULL),
                                     .local = settings_text_or(given, "local", NULL),
                                     .build_options =
                                         settings_text_or(given, "build-options", NULL),
                                     .operations = settings_text_or(given, "operations", NULL),
                                     .conditions = custom_option_values(given, "where"),
                                     .no_check = settings_has(given, "no-check"),
                                     .folder = folder};
    options.arguments = custom_option_pairs(given, "arg", err);
    options.fills = custom_option_pairs(given, "fill", err);
    options.varied = custom_option_pairs(given, "vary", err);
    options.expected = custom_option_pairs(given, "expect", err);
    options.variables = variables_of(given, err);
    if (!err->kind && order->signature) {
        kernel_file_complete(&options, order->signature, &input->document, err);
        kernel_file_list_assumed(&options, order->signature, &input->assumed_sizes);
    } else if (!err->kind) {
        kernel_file_draft(&options, &input->document, err);
    }
    settings_release(&options.arguments);
    settings_release(&options.fills);
    settings_release(&options.varied);
    settings_release(&options.expected);
    settings_release(&options.variables);
    strings_release(&options.conditions);
}

bool custom_read_options(const struct task_order *order, const char *folder,
                         struct task_input *input, struct error *err) {
    path_set(&input->file, order->file);
    if (settings_has(order->options, "save")) {
        set_absolute(&input->save, settings_text(order->options, "save"));
        if (order->sweep_point && *order->sweep_point)
            text_join(&input->save, "/", order->sweep_point);
    }
    if (!kernel_file_has_extension(order->file)) {
        read_for_problem_file(order, input, err);
        return !err->kind;
    }
    char *path = realpath(order->file, NULL);
    if (!path)
        return FAIL(err, ERROR_USAGE, "%s: %s", order->file, strerror(errno));
    char *own_folder = files_folder_of(path);
    read_for_source(order, folder ? folder : own_folder, input, err);
    free(own_folder);
    free(path);
    return !err->kind;
}
