#include "ui/form.h"

#include "base/mem.h"
#include "workload/workload.h"

#define USUAL_TUNING "10s"

static const char *command_of(const struct form *form) {
    return form->mode == FORM_TUNE ? "tune" : "run";
}

static void add_option(struct fields *fields, const char *group, struct option option,
                       const char *workload) {
    *MEM_PUSH(fields->items, fields->count) = (struct field){FIELD_OPTION, group, option, workload};
}

// A ticked one stays, so that the command is refused and does not quietly become "all of them".
static bool is_offered(const struct form *form, const struct workload *workload) {
    return workload->tunable || form->mode != FORM_TUNE || field_flag(form->ticked, workload->name);
}

static void add_workloads(const struct form *form, struct fields *fields) {
    static const char GROUP[] = "Workloads (none ticked is all of them)";
    for (const struct workload *const *at = WORKLOADS; *at; at++)
        if (is_offered(form, *at))
            *MEM_PUSH(fields->items, fields->count) = (struct field){
                FIELD_WORKLOAD, GROUP, {.name = (*at)->name, .help = (*at)->summary}, NULL};
    add_option(
        fields, GROUP,
        (struct option){.name = FORM_FILE, .argument = "FILE", .help = WORKLOAD_CUSTOM.summary},
        NULL);
    for (const struct workload *const *at = WORKLOADS; *at; at++)
        for (const struct workload_option *own = (*at)->options; own->name; own++)
            if (field_flag(form->ticked, (*at)->name))
                add_option(fields, (*at)->name,
                           (struct option){.name = own->name,
                                           .argument = own->argument,
                                           .help = own->help,
                                           .choices = own->choices},
                           (*at)->name);
}

struct fields form_fields(const struct ui *ui) {
    const struct form *form = &ui->form;
    struct fields fields = {0};
    *MEM_PUSH(fields.items, fields.count) = (struct field){
        FIELD_START, "", {.name = "Start", .help = "add the command to the queue"}, NULL};
    *MEM_PUSH(fields.items, fields.count) =
        (struct field){FIELD_MODE,
                       "",
                       {.name = "Do", .help = "run; tune; or tune and then run on the winners"},
                       NULL};
    add_workloads(form, &fields);
    FOR_EACH_ITEM (device, devices_all(ui))
        *MEM_PUSH(fields.items, fields.count) = (struct field){
            FIELD_DEVICE,
            "Devices (none ticked is the default)",
            {.name = field_text(device, "id"), .help = field_text(device, "platform")},
            field_text(device, "name")};
    // The others are set above, by the mode, or on the UI's own command line, or make no run to
    // show.
    const char *left_out = form->mode == FORM_TUNE_AND_RUN
                               ? "device icd count resume replay defaults params params-from"
                               : "device icd count resume replay tune";
    for (const struct option *option = OPTIONS; option->name; option++)
        if (option->commands && text_has_word(option->commands, command_of(form)) &&
            !text_has_word(left_out, option->name))
            add_option(&fields, "Options", *option, NULL);
    return fields;
}

bool form_is_ticked(const struct ui *ui, const struct field *field) {
    return field->kind == FIELD_OPTION ? *form_value(ui, field)
                                       : field_flag(ui->form.ticked, field->option.name);
}

struct label form_key(const struct field *field) {
    const bool owned = field->kind == FIELD_OPTION && field->title;
    return label_of("%s%s%s", owned ? field->title : "", owned ? " " : "", field->option.name);
}

const char *form_value(const struct ui *ui, const struct field *field) {
    const struct label key = form_key(field);
    return field_text_or(ui->form.values, key.text,
                         text_equal(key.text, "tune") ? USUAL_TUNING : "");
}

// The workload, or the file, that a field is about; NULL for one that is about all.
static const char *subject_of(const struct field *field) {
    return field->kind == FIELD_WORKLOAD || text_equal(field->option.name, FORM_FILE)
               ? field->option.name
           : field->kind == FIELD_OPTION ? field->title
                                         : NULL;
}

// For one subject, or with NULL for all.
static json_t *words_of(const struct ui *ui, struct fields fields, const char *subject) {
    json_t *words = errand_words(ui, command_of(&ui->form));
    for (const struct field *field = fields.items; field < fields.items + fields.count; field++) {
        const char *name = field->option.name, *value = form_value(ui, field);
        if (field->kind == FIELD_DEVICE || !form_is_ticked(ui, field) ||
            (subject && subject_of(field) && !text_equal(subject_of(field), subject)))
            continue;
        if (field->kind == FIELD_WORKLOAD) {
            errand_add(words, name, NULL);
        } else if (text_equal(name, FORM_FILE)) { // which must not pass for an option or a workload
            json_array_append_new(
                words,
                json_sprintf("%s%s", *value == '-' || !strpbrk(value, "./") ? "./" : "", value));
        } else {
            errand_add(words, label_of("--%s", name).text, field->option.argument ? value : NULL,
                       NULL);
        }
    }
    return words;
}

// Workloads read --size and the like differently, so each gets its own command once one is set.
static void add_commands(const struct ui *ui, struct fields fields, const char *device,
                         json_t *commands) {
    const struct field *end = fields.items + fields.count;
    bool apart = false;
    for (const struct field *field = fields.items; field < end; field++)
        apart |= field->kind == FIELD_OPTION && field->title && form_is_ticked(ui, field);
    for (const struct field *field = fields.items; field < end; field++)
        if (apart ? subject_of(field) && !field->title && form_is_ticked(ui, field)
                  : field->kind == FIELD_START) {
            json_t *words = words_of(ui, fields, subject_of(field));
            errand_add(words, device ? "-d" : NULL, device, NULL);
            json_array_append_new(commands, words);
        }
}

json_t *form_commands(const struct ui *ui) {
    const struct fields fields = form_fields(ui);
    json_t *commands = json_array();
    for (const struct field *field = fields.items; field < fields.items + fields.count; field++)
        if (field->kind == FIELD_DEVICE && form_is_ticked(ui, field))
            add_commands(ui, fields, field->option.name, commands);
    if (!json_array_size(commands))
        add_commands(ui, fields, ui->base->device, commands);
    free(fields.items);
    return commands;
}
