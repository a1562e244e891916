#pragma once

#include "plan/trace.h"

namespace pd::plan {

// Drops needless copies. Joins elementwise steps into chains, and then chains and batch norms to
// the convolution or the product before them. The results keep their bits.
void fuse(Trace& trace);

}  // namespace pd::plan
