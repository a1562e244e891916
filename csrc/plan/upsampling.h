#pragma once

#include "plan/uses.h"

namespace pd::plan {

// Lets an elementwise step read each row of a small image several times, in place of the image that
// nearest-neighbour upsampling would make of it.
void skip_upsampling(std::vector<Step>& steps, Uses& uses, size_t step);

}  // namespace pd::plan
