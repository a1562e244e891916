// All that a custom operator needs. The headers are the whole library: an extension links against
// nothing, and reaches the framework through one function that it is handed when it is loaded.
#pragma once

#include "paddle/extension/dispatch.h"
#include "paddle/extension/functions.h"
#include "paddle/extension/registry.h"
