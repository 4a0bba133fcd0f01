// The properties of the chosen device, and of the two that are marked.
#include "ui/view.h"

static const json_t *loaded(const struct ui *ui, size_t slot) {
    return json_array_get(errand_member(&ui->errands[slot], "devices"), 0);
}

static void load(struct ui *ui, size_t slot, int64_t index) {
    const char *id = field_text(devices_find(ui, index), "id");
    json_t *words = errand_words(ui, "info");
    errand_add(words, "-d", id, NULL);
    if (*id &&
        (ui->errands[slot].relay.error.kind || !json_equal(words, ui->errands[slot].words))) {
        errand_send(ui, &ui->errands[slot], json_incref(words), NULL);
        ui_place(ui, ui->view)->top = 0;
    }
    json_decref(words);
}

static void add_filter(const struct ui *ui, struct page *page) {
    if (*ui->property_filter.text)
        page_line(page, STYLE_DIM, "Matching '%s'; Esc shows all.", ui->property_filter.text);
}

static void set_filter(struct ui *ui, const char *text) {
    TEXT_COPY(ui->property_filter.text, text);
    ui_place(ui, ui->view)->top = 0;
}

static bool act(struct ui *ui, enum action action, int64_t chosen) {
    (void)chosen;
    if (action == ACTION_FILTER)
        prompt_open(
            ui, (struct prompt){.question = {"Filter:"}, .accept = set_filter, .as_typed = true},
            ui->property_filter.text);
    else if (action == ACTION_BACK && *ui->property_filter.text)
        set_filter(ui, "");
    else if (action == ACTION_DIFFERENCES)
        ui->only_differences = !ui->only_differences;
    else
        return false;
    return true;
}

static void enter_one(struct ui *ui) {
    load(ui, ERRAND_INFO_A, ui_place(ui, &VIEW_DEVICES)->chosen);
}

static void render_one(struct ui *ui, struct page *page) {
    add_filter(ui, page);
    if (!ui->errands[ERRAND_INFO_A].words)
        page_line(page, STYLE_PLAIN, "There is no device to show. Press 1 to see why.");
    else if (errand_is_ready(&ui->errands[ERRAND_INFO_A], page))
        report_properties(page, loaded(ui, ERRAND_INFO_A), ui->property_filter.text);
}

// Without marks, the first two.
static int64_t side_of(const struct ui *ui, size_t side) {
    if (ui->marked_devices[1] >= 0)
        return ui->marked_devices[side];
    return json_array_size(devices_all(ui)) > 1
               ? field_int(json_array_get(devices_all(ui), side), "index")
               : -1;
}

static void enter_two(struct ui *ui) {
    load(ui, ERRAND_INFO_A, side_of(ui, 0));
    load(ui, ERRAND_INFO_B, side_of(ui, 1));
}

static void render_two(struct ui *ui, struct page *page) {
    add_filter(ui, page);
    if (side_of(ui, 1) < 0)
        page_wrap(page, STYLE_PLAIN, "",
                  "This page compares two devices, and there are not two here. `clscope --icd "
                  "LIBRARY` adds a driver.");
    else if (errand_is_ready(&ui->errands[ERRAND_INFO_A], page) &&
             errand_is_ready(&ui->errands[ERRAND_INFO_B], page))
        report_two_devices(page, loaded(ui, ERRAND_INFO_A), loaded(ui, ERRAND_INFO_B),
                           ui->property_filter.text, ui->only_differences);
}

const struct view VIEW_PROPERTIES = {.tab = TAB_DEVICES,
                                     .name = "Properties",
                                     .actions = ACTIONS(ACTION_FILTER),
                                     .render = render_one,
                                     .act = act,
                                     .enter = enter_one};
const struct view VIEW_TWO_DEVICES = {.tab = TAB_DEVICES,
                                      .name = "Side by side",
                                      .actions = ACTIONS(ACTION_FILTER, ACTION_DIFFERENCES),
                                      .render = render_two,
                                      .act = act,
                                      .enter = enter_two};
