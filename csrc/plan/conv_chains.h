#pragma once

#include "plan/uses.h"

namespace pd::plan {

// Joins pointwise and depthwise convolutions where the image between them would leave the cache.
void chain_convolutions(std::vector<Step>& steps, Uses& uses);

}  // namespace pd::plan
