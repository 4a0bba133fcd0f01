// "Did you mean ...?"
#pragma once

#include "base/text.h"

// "; did you mean PREFIXWORD?" for the one of `words`, separated by spaces, that `typed` is most
// likely a slip for; "" if none is close.
struct label spelling_hint(const char *words, const char *typed, const char *prefix);
