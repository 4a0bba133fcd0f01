// The form that makes a `run` or `tune` command. A line's key is its field's place.
#include "base/mem.h"
#include "ui/form.h"

void form_open(struct ui *ui, bool to_tune, const char *device_id) {
    ui->form.mode = to_tune ? FORM_TUNE : FORM_RUN;
    FOR_EACH_ITEM (device, devices_all(ui))
        field_set_flag(ui->form.ticked, field_text(device, "id"),
                       field_is(device, "id", device_id));
    *ui_place(ui, &VIEW_FORM) = (struct place){.chosen = -1};
    ui_jump(ui, &VIEW_FORM);
}

static void add_field(const struct ui *ui, struct page *page, const struct field *field,
                      size_t key) {
    enum { NAME_COLUMNS = 17 };
    static const char *const MODES[FORM_MODES] = {"run", "tune", "tune, then run"};
    const struct option *option = &field->option;
    const char *value = form_value(ui, field), *box = form_is_ticked(ui, field) ? "[x]" : "[ ]";
    struct text line = {0};
    if (field->kind == FIELD_START)
        text_add(&line, "[ Start ]");
    else if (field->kind == FIELD_MODE)
        text_addf(&line, "Do: %s", MODES[ui->form.mode]);
    else if (field->kind == FIELD_DEVICE)
        text_addf(&line, "  %s %s (%s)", box, field->title, option->help);
    else if (!option->argument)
        text_addf(&line, "  %s %-*s%s", box, NAME_COLUMNS - 4, option->name, option->help);
    else if (*value)
        text_addf(&line, "      %-*s= %s", NAME_COLUMNS - 4, option->name, value);
    else
        text_addf(&line, "      %-*s%s", NAME_COLUMNS - 4, option->name, option->help);
    const bool too_long = page_columns(line.data) > page->width;
    page_line(page,
              field->kind != FIELD_OPTION || form_is_ticked(ui, field) ? STYLE_PLAIN : STYLE_DIM,
              "%.*s%s", (int)page_fit(line.data, page->width - too_long), line.data,
              too_long ? page->glyphs->cut : "");
    page->lines[page->count - 1].key = (int64_t)key;
    text_free(&line);
}

static void render(struct ui *ui, struct page *page) {
    const struct fields fields = form_fields(ui);
    for (size_t i = 0; i < fields.count; i++) {
        if (i && !text_equal(fields.items[i].group, fields.items[i - 1].group)) {
            if (page->height > 24)
                page_gap(page);
            page_line(page, STYLE_HEADING, "%s", fields.items[i].group);
        }
        add_field(ui, page, &fields.items[i], i);
    }
    free(fields.items);
}

static void aside(struct ui *ui, struct page *page, int64_t chosen) {
    const struct fields fields = form_fields(ui);
    json_t *commands = form_commands(ui);
    FOR_EACH_ITEM (words, commands) {
        char *spelled = errand_spell(words);
        page_wrap(page, STYLE_HEADING, "$ ", "%s", spelled);
        free(spelled);
    }
    if (page->height > 6)
        page_gap(page);
    const struct option *option =
        chosen >= 0 && (size_t)chosen < fields.count ? &fields.items[chosen].option : NULL;
    if (option && fields.items[chosen].kind != FIELD_DEVICE)
        page_wrap(page, STYLE_PLAIN, "", "%s%s%s: %s", option->name, option->argument ? " " : "",
                  option->argument ? option->argument : "", option->help);
    json_decref(commands);
    free(fields.items);
}

static void start(struct ui *ui) {
    json_t *commands = form_commands(ui);
    bool added = true;
    FOR_EACH_ITEM (words, commands)
        added = added && queue_add(ui, json_incref(words));
    json_decref(commands);
    if (added)
        ui_jump(ui, &VIEW_QUEUE);
}

static void set_value(struct ui *ui, const char *text) {
    field_set_text(ui->form.values, ui->form.editing.text, text);
}

static void change(struct ui *ui, const struct field *field) {
    const struct option *option = &field->option;
    ui->form.editing = form_key(field);
    if (field->kind == FIELD_START)
        start(ui);
    else if (field->kind == FIELD_MODE)
        ui->form.mode = (ui->form.mode + 1) % FORM_MODES;
    else if (field->kind != FIELD_OPTION)
        field_set_flag(ui->form.ticked, option->name, !form_is_ticked(ui, field));
    else if (!option->argument)
        set_value(ui, form_is_ticked(ui, field) ? "" : "yes");
    else if (option->choices)
        set_value(ui, prompt_next_word(option->choices, form_value(ui, field)).text);
    else
        prompt_open(ui,
                    (struct prompt){
                        .question = label_of("%s (%s):", option->name, option->argument),
                        .kind = text_equal(option->argument, "FILE") ? PROMPT_PATH : PROMPT_TEXT,
                        .accept = set_value},
                    form_value(ui, field));
}

static bool act(struct ui *ui, enum action action, int64_t chosen) {
    const struct fields fields = form_fields(ui);
    const struct field *field =
        chosen >= 0 && (size_t)chosen < fields.count ? &fields.items[chosen] : NULL;
    if (action == ACTION_START)
        start(ui);
    else if (field && action == ACTION_CHANGE)
        change(ui, field);
    else if (field && action == ACTION_CLEAR)
        json_object_del(field->kind == FIELD_OPTION ? ui->form.values : ui->form.ticked,
                        form_key(field).text);
    free(fields.items);
    return action > ACTION_QUIT;
}

const struct view VIEW_FORM = {.tab = TAB_RUN,
                               .name = "Form",
                               .actions = ACTIONS(ACTION_CHANGE, ACTION_CLEAR, ACTION_START),
                               .render = render,
                               .aside = aside,
                               .aside_rows = 3,
                               .act = act};
