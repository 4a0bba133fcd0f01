// A Go position, as far as the network's input needs it.
#pragma once

#include "base/rng.h"
#include "base/text.h"
#include "formats/weights.h"

enum { BOARD_MAX_POINTS = NET_MAX_SIDE * NET_MAX_SIDE, BOARD_HISTORY = 8 };

struct board {
    size_t side;
    size_t moves;                                    // Black moves when this is even
    uint8_t stones[BOARD_HISTORY][BOARD_MAX_POINTS]; // now, then earlier; 0 empty, 1 black, 2 white
};

// Plays moves such as "Q16 D4 pass", Black first, with captures.
bool board_play(struct board *board, const char *moves, struct error *err);
void board_play_random(struct board *board, size_t count, struct rng *rng);

// One word for each point, with the 18 input planes as its low bits.
void board_planes(const struct board *board, uint32_t *planes);
struct label board_point_name(size_t side, size_t point); // the point after the last is "pass"
