#include "workload/board.h"

#include "base/mem.h"

#include <ctype.h>
#include <strings.h>

static const char COLUMNS[] = "ABCDEFGHJKLMNOPQRSTUVWXYZ";

static size_t neighbours_of(size_t side, size_t point, size_t *found) {
    size_t count = 0;
    if (point % side > 0)
        found[count++] = point - 1;
    if (point % side + 1 < side)
        found[count++] = point + 1;
    if (point >= side)
        found[count++] = point - side;
    if (point + side < side * side)
        found[count++] = point + side;
    return count;
}

// Takes the chain at `start` off the board if it has no liberty.
static bool capture(size_t side, uint8_t *stones, size_t start) {
    size_t chain[BOARD_MAX_POINTS] = {start}, length = 1;
    bool seen[BOARD_MAX_POINTS] = {false};
    seen[start] = true;
    for (size_t i = 0; i < length; i++) {
        size_t next[4];
        for (size_t n = neighbours_of(side, chain[i], next); n-- > 0;) {
            if (!stones[next[n]])
                return false;
            if (stones[next[n]] == stones[start] && !seen[next[n]]) {
                seen[next[n]] = true;
                chain[length++] = next[n];
            }
        }
    }
    for (size_t i = 0; i < length; i++)
        stones[chain[i]] = 0;
    return true;
}

// Gives the reason where the move is illegal.
static const char *place(struct board *board, size_t point) {
    const uint8_t colour = board->moves % 2 ? 2 : 1;
    uint8_t stones[BOARD_MAX_POINTS];
    memcpy(stones, board->stones[0], sizeof stones);
    if (point < board->side * board->side) {
        if (stones[point])
            return "is on a stone";
        stones[point] = colour;
        size_t next[4];
        for (size_t n = neighbours_of(board->side, point, next); n-- > 0;)
            if (stones[next[n]] == 3 - colour)
                capture(board->side, stones, next[n]);
        if (capture(board->side, stones, point))
            return "is suicide";
        if (memcmp(stones, board->stones[1], sizeof stones) == 0)
            return "retakes a ko";
    }
    memmove(board->stones[1], board->stones[0], sizeof board->stones - sizeof stones);
    memcpy(board->stones[0], stones, sizeof stones);
    board->moves++;
    return NULL;
}

static const char *play_named(struct board *board, const char *name) {
    if (strcasecmp(name, "pass") == 0)
        return place(board, board->side * board->side);
    const char *column = memchr(COLUMNS, toupper((uint8_t)*name), board->side);
    char *end;
    const size_t row = strtoul(name + 1, &end, 10);
    if (!column || *end || row < 1 || row > board->side)
        return "is no point of this board (columns skip the letter I), nor pass";
    return place(board, (row - 1) * board->side + (size_t)(column - COLUMNS));
}

bool board_play(struct board *board, const char *moves, struct error *err) {
    char *copy = mem_strdup(moves), *rest = copy;
    const char *fault = NULL;
    for (const char *name; !fault && (name = strsep(&rest, " ,;\t\r\n"));)
        if (*name && (fault = play_named(board, name)))
            error_set(err, ERROR_USAGE, "move %zu, '%s', %s", board->moves + 1, name, fault);
    free(copy);
    return !fault;
}

void board_play_random(struct board *board, size_t count, struct rng *rng) {
    const size_t target = board->moves + count;
    while (board->moves < target)
        place(board, rng_below(rng, board->side * board->side + 1));
}

void board_planes(const struct board *board, uint32_t *planes) {
    const uint8_t own = board->moves % 2 ? 2 : 1;
    for (size_t point = 0; point < board->side * board->side; point++) {
        planes[point] = 1U << (15 + own);
        for (size_t age = 0; age < BOARD_HISTORY; age++)
            if (board->stones[age][point])
                planes[point] |= 1U
                                 << (age + (board->stones[age][point] == own ? 0 : BOARD_HISTORY));
    }
}

struct label board_point_name(size_t side, size_t point) {
    return point < side * side ? label_of("%c%zu", COLUMNS[point % side], point / side + 1)
                               : label_of("pass");
}
