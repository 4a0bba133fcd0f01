// The weights in the forms that the kernels read, with each batch norm's scale folded in.
#pragma once

#include "kernels/net/net.h"

// These three are in the problem's precision; the others are always floats.
struct buffer *layout_winograd(struct bench *bench, const struct unit *unit, size_t winograd);
struct buffer *layout_tensor(struct bench *bench, const struct unit *unit);
struct buffer *layout_rows(struct bench *bench, const struct unit *unit);
struct buffer *layout_shifts(struct bench *bench, const struct unit *unit);
struct buffer *layout_heads(struct bench *bench, const struct weights *weights);
struct buffer *layout_dense(struct bench *bench, struct dense dense);
