// What the process may use of the machine, which inside a container is less than all of it.
#pragma once

#include <cstdint>

namespace pd {

int64_t usable_cores();
int64_t usable_memory();

}  // namespace pd
