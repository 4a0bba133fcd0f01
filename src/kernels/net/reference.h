// The network on the host, straight from its definition, in double precision.
#pragma once

#include "formats/weights.h"
#include "kernels/bench.h"

// `tower` gets the last activations as [point][filter]; `logits` gets the policy before its
// softmax, with pass last, and then the value before its tanh.
void net_reference(struct bench *bench, const struct weights *weights, const uint32_t *planes,
                   double *tower, double *logits);
