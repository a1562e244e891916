#include "backend/cuda/scan.h"

#include <cmath>

#include "backend/cuda/device/scan.h"
#include "backend/cuda/launch.h"

namespace pd::cuda {

void scan(Scan kind, const Tensor& x, const Tensor& factors, int axis, const Tensor& result) {
  if (is_complex(x.dtype())) {
    return gpu::run_on_copies(*kernels::scan.keep(kind, x, factors, axis, result), false);
  }
  if (x.numel() == 0) return;
  constexpr int64_t kShortestChunk = 128;
  const Device device = x.device();
  const int64_t length = x.size(axis), lanes = x.numel() / length;
  const int64_t inner = x.shape().from(axis + 1).product();
  const bool fills_device = lanes >= kBlock * activate(device).multiprocessors;
  const int64_t chunk =
      fills_device ? length : std::max<int64_t>(kShortestChunk, std::sqrt(length));
  const int64_t chunks = ceil_div(length, chunk);
  const Tensor carries = chunks > 1 ? scratch(lanes * chunks * kScanStateBytes, device) : Tensor();

  ScanArguments a{address(x),    address(factors), address(result), address(carries),
                  lanes / inner, length,           inner,           chunks,
                  chunk};
  const KernelName name{"scan",
                        instance("scan", x.dtype(), enumerator("Scan", kind), bool(factors))};
  const auto run = [&](ScanPhase phase, int64_t tasks) {
    a.phase = phase;
    launch(device, name, grid_for(tasks), a);
  };
  if (chunks > 1) {
    run(ScanPhase::Total, lanes * chunks);
    run(ScanPhase::Carry, lanes);
  }
  run(ScanPhase::Write, lanes * chunks);
}

PD_PROVIDE(CUDA, scan);

}  // namespace pd::cuda
