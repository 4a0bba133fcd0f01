#include "base/spelling.h"

#include "base/mem.h"

#include <ctype.h>

enum { LONGEST_WORD = 32 };

// Letters added, dropped, changed or swapped with a neighbour, in any letter case.
static size_t distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t edits[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= a_length; i++)
        for (size_t j = 0; j <= b_length; j++) {
            edits[i][j] = i + j;
            if (!i || !j)
                continue;
            const bool differ = tolower((uint8_t)a[i - 1]) != tolower((uint8_t)b[j - 1]);
            edits[i][j] =
                MIN(MIN(edits[i - 1][j], edits[i][j - 1]) + 1, edits[i - 1][j - 1] + differ);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                edits[i][j] = MIN(edits[i][j], edits[i - 2][j - 2] + 1);
        }
    return edits[a_length][b_length];
}

struct label spelling_hint(const char *words, const char *typed, const char *prefix) {
    const size_t typed_length = strlen(typed);
    struct label hint = {""};
    size_t least = MIN(typed_length / 3, 2) + 1;
    for (size_t length; *(words += strspn(words, " ")); words += length) {
        length = strcspn(words, " ");
        if (length > LONGEST_WORD || typed_length > LONGEST_WORD)
            continue;
        // The start of a word is as close as one slip.
        const bool begins =
            typed_length >= 3 && typed_length < length && strncmp(words, typed, typed_length) == 0;
        const size_t edits = begins ? 1 : distance(typed, typed_length, words, length);
        if (edits < least)
            hint = label_of("; did you mean %s%.*s?", prefix, (int)length, words);
        least = MIN(least, edits);
    }
    return hint;
}
