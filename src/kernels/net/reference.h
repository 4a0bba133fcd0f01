// The network on the host, straight from its definition, in double precision.
#pragma once

#include "formats/weights.h"

// One position's results, one after another; the caller frees them:
//   the activations of every convolution, or of the last only, as [point][filter]
//   the planes of the heads, as [policy 0, policy 1, value][point]
//   the policy before its softmax, with pass last, and the value before its tanh
float *reference_run(const struct weights *weights, const uint32_t *planes, bool every_layer);
