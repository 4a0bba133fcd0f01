// The properties of one device, and of two side by side.
#include "base/mem.h"
#include "report/report.h"

enum { NAME_COLUMNS = 46 };

static const char *value_of(const json_t *row) {
    return field_text_or(row, "text", field_text_or(row, "error", "-"));
}

static void add_group(struct page *page, const json_t *row, const char **group) {
    if (field_is(row, "group", *group))
        return;
    page_gap(page);
    page_line(page, STYLE_HEADING, "%s", *group = field_text(row, "group"));
}

void report_properties(struct page *page, const json_t *device, const char *pattern) {
    const char *group = "";
    page_gap(page);
    page_line(page, STYLE_HEADING, "Device %lld: %s", (long long)field_int(device, "index"),
              field_text(device, "name"));
    FOR_EACH_ITEM (row, json_object_get(device, "rows")) {
        if (!job_property_matches(row, pattern))
            continue;
        add_group(page, row, &group);
        const struct label lead = label_of("  %-*s ", NAME_COLUMNS, field_text(row, "name"));
        const bool failed = json_object_get(row, "error"),
                   beside = strlen(lead.text) + page_columns(value_of(row)) <= page->width;
        if (!beside)
            page_line(page, STYLE_PLAIN, "%s", lead.text);
        page_wrap(page, failed ? STYLE_WARN : STYLE_PLAIN, beside ? lead.text : "      ", "%s%s",
                  failed ? "failed: " : "", value_of(row));
    }
    if (!*group)
        page_line(page, STYLE_DIM, "  No property matches.");
}

void report_info(struct page *page, const json_t *result) {
    FOR_EACH_ITEM (device, json_object_get(result, "devices"))
        report_properties(page, device, NULL);
}

// Of a long list, such as the extensions, the words that the other side lacks.
static void add_own_words(struct page *page, const char *lead, const char *own, const char *other) {
    struct text only = {0};
    char *words = mem_strdup(own), *rest = words;
    for (const char *word; (word = strsep(&rest, " "));)
        if (*word && !text_has_word(other, word))
            text_join(&only, " ", word);
    page_wrap(page, STYLE_PLAIN, lead, "%s", only.length ? only.data : "-");
    text_free(&only);
    free(words);
}

static void add_pair(struct page *page, const char *name, const char *a, const char *b) {
    enum { LONG_LIST = 120 };
    const bool same = text_equal(a, b);
    const size_t names = page->width < 100 ? 36 : NAME_COLUMNS,
                 room = (MAX(page->width, names + 16) - names - 5) / 2;
    name += strncmp(name, "CL_DEVICE_", 10) == 0 ? 10 : 0;
    const bool beside = page_columns(a) <= room && page_columns(b) <= room && strlen(name) <= names;
    if (beside)
        page_line(page, same ? STYLE_DIM : STYLE_PLAIN, "%c %-*s %s%*s  %s", same ? ' ' : '*',
                  (int)names, name, a, (int)(room - page_columns(a)), "", b);
    else
        page_line(page, same ? STYLE_DIM : STYLE_PLAIN, "%c %s", same ? ' ' : '*', name);
    if (!beside && same) {
        page_wrap(page, STYLE_DIM, "      both  ", "%s", a);
    } else if (!beside && MAX(strlen(a), strlen(b)) > LONG_LIST) {
        add_own_words(page, "      only A  ", a, b);
        add_own_words(page, "      only B  ", b, a);
    } else if (!beside) {
        page_wrap(page, STYLE_PLAIN, "      A  ", "%s", a);
        page_wrap(page, STYLE_PLAIN, "      B  ", "%s", b);
    }
}

void report_two_devices(struct page *page, const json_t *a, const json_t *b, const char *pattern,
                        bool only_differences) {
    json_t *groups = json_object(); // of the two rows of each property
    for (size_t side = 0; side < 2; side++) {
        const json_t *device = side ? b : a;
        page_line(page, STYLE_HEADING, "%c is device %lld: %s", side ? 'B' : 'A',
                  (long long)field_int(device, "index"), field_text(device, "name"));
        FOR_EACH_ITEM (row, json_object_get(device, "rows")) {
            json_object_update_missing_new(groups, json_pack("{s{}}", field_text(row, "group")));
            json_t *group = json_object_get(groups, field_text(row, "group"));
            json_object_update_missing_new(group, json_pack("{s[nn]}", field_text(row, "name")));
            json_array_set(json_object_get(group, field_text(row, "name")), side, row);
        }
    }
    page_line(page, STYLE_DIM, "A is left and B right; * marks a difference%s.",
              only_differences ? ", and the rest is hidden" : "");
    const char *heading = "";
    FOR_EACH_KEY (group, groups)
        FOR_EACH_KEY (name, json_object_get(groups, group)) {
            const json_t *rows = json_object_get(json_object_get(groups, group), name);
            const json_t *left = json_array_get(rows, 0), *right = json_array_get(rows, 1);
            if ((only_differences && text_equal(value_of(left), value_of(right))) ||
                !(job_property_matches(left, pattern) || job_property_matches(right, pattern)))
                continue;
            add_group(page, json_is_null(left) ? right : left, &heading);
            add_pair(page, name, value_of(left), value_of(right));
        }
    if (!*heading)
        page_line(page, STYLE_DIM, "No property %s.",
                  only_differences ? "that differs matches" : "matches");
    json_decref(groups);
}
