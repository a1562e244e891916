// What a kernel can be asked to do with several elements. Devices compile this too.
#pragma once

namespace pd {

enum class Reduction { Sum, Mean, Prod, Max, Min };
enum class Combine { Assign, Add, Multiply, Max, Min };
enum class Scan { Sum, Product, LogSumExp, ArgMax, ArgMin };

}  // namespace pd
