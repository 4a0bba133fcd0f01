// The weights in the forms that net.cl reads, with each batch norm's scale folded in.
#pragma once

#include "formats/weights.h"
#include "kernels/bench.h"

enum { NET_PAD = 16 }; // channels and dense outputs are padded with zeros to a multiple of this

struct buffer *layout_winograd(struct bench *bench, const struct unit *unit, size_t winograd);
struct buffer *layout_shifts(struct bench *bench, const struct unit *unit);
struct buffer *layout_heads(struct bench *bench, const struct weights *weights);
struct buffer *layout_dense(struct bench *bench, struct dense dense);
