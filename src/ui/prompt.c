#include "ui/prompt.h"

#include "base/mem.h"
#include "ui/view.h"

#include <glob.h>

void prompt_open(struct ui *ui, struct prompt prompt, const char *text) {
    TEXT_COPY(prompt.text, text);
    ui->prompt = prompt;
}

struct label prompt_next_word(const char *words, const char *word) {
    const char *next = words;
    for (const char *at = words; *at; at += strspn(at, " ")) {
        const size_t length = strcspn(at, " ");
        const bool found = length == strlen(word) && strncmp(at, word, length) == 0;
        at += length;
        next = found ? at + strspn(at, " ") : next;
    }
    return label_of("%.*s", (int)strcspn(next, " "), next);
}

static void expand_home(struct prompt *prompt) {
    const char *home = getenv("HOME");
    struct text path = {0};
    if (prompt->kind != PROMPT_PATH || !home || strncmp(prompt->text, "~/", 2) != 0)
        return;
    text_addf(&path, "%s%s", home, prompt->text + 1);
    TEXT_COPY(prompt->text, path.data);
    text_free(&path);
}

// As far as every match agrees; the matches are then offered.
static void complete_path(struct prompt *prompt) {
    struct text pattern = {0}, offers = {0};
    expand_home(prompt);
    for (const char *at = prompt->text; *at; at++)
        text_addf(&pattern, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
    text_add(&pattern, "*");
    glob_t found = {0};
    glob(pattern.data, GLOB_MARK, NULL, &found);
    const char *slash = strrchr(prompt->text, '/');
    const size_t folder = slash ? (size_t)(slash + 1 - prompt->text) : 0;
    size_t shared = found.gl_pathc ? strlen(found.gl_pathv[0]) : 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        while (strncmp(found.gl_pathv[0], found.gl_pathv[i], shared) != 0)
            shared--;
        text_join(&offers, "  ", found.gl_pathv[i] + MIN(folder, strlen(found.gl_pathv[i])));
    }
    if (shared)
        text_copy(prompt->text, MIN(shared + 1, sizeof prompt->text), found.gl_pathv[0]);
    TEXT_COPY(prompt->offers.text, !found.gl_pathc      ? "No file begins so."
                                   : found.gl_pathc > 1 ? offers.data
                                                        : "");
    globfree(&found);
    text_free(&pattern);
    text_free(&offers);
}

static void edit_line(struct prompt *prompt, enum edit edit, int key) {
    char *text = prompt->text;
    size_t length = strlen(text);
    if (edit == EDIT_TYPE && prompt->choices && text_has_word(prompt->choices, text))
        length = 0; // typing replaces a whole choice
    if (edit == EDIT_TYPE && length + 1 < sizeof prompt->text)
        text[length++] = (char)key;
    while (edit == EDIT_ERASE && length && ((uint8_t)text[--length] & 0xc0) == 0x80)
        continue;
    while (edit == EDIT_ERASE_WORD && length && --length && !strchr(" /", text[length - 1]))
        continue;
    text[edit == EDIT_ERASE_ALL || edit == EDIT_ABANDON ? 0 : length] = '\0';
    if (edit == EDIT_COMPLETE && prompt->kind == PROMPT_PATH)
        complete_path(prompt);
    if (edit == EDIT_COMPLETE && prompt->choices) {
        const struct label next = prompt_next_word(prompt->choices, text);
        TEXT_COPY(prompt->text,
                  *next.text ? next.text : prompt_next_word(prompt->choices, "").text);
    }
}

void prompt_press(struct ui *ui, int key) {
    const enum edit edit = keys_edit(key);
    const bool yes_or_no = ui->prompt.kind == PROMPT_YES_OR_NO;
    *ui->prompt.offers.text = '\0';
    edit_line(&ui->prompt, edit, key);
    if (edit == EDIT_ACCEPT)
        expand_home(&ui->prompt);
    // A copy, since the answer may ask the next question.
    const struct prompt asked = ui->prompt;
    if (yes_or_no || edit == EDIT_ACCEPT || edit == EDIT_ABANDON)
        *ui->prompt.question.text = '\0';
    if (yes_or_no        ? key == 'y' || key == 'Y'
        : asked.as_typed ? edit != EDIT_ACCEPT
                         : edit == EDIT_ACCEPT)
        asked.accept(ui, asked.text);
}
