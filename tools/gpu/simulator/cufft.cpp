// cuFFT: batches of dense one-dimensional transforms, computed by their definition.

#include <cufftXt.h>

#include <cmath>
#include <complex>
#include <map>
#include <numbers>

#include "library.h"

namespace sim {
namespace {

constexpr size_t kWorkspaceBytes = 512;

struct Transform {
  Context* context;
  CUstream stream = nullptr;
  bool allocates = true;
  void* workspace = nullptr;
  int64_t length = 0, batch = 0;
  bool has_real_input = false, has_real_output = false;
  Element element = Element::kFloat;

  int64_t bins() const { return has_real_input || has_real_output ? length / 2 + 1 : length; }

  Array array(void* data, bool is_real) const {
    const auto address = reinterpret_cast<uint64_t>(data);
    require(address % (2 * size_of(element)) == 0, CUFFT_INVALID_VALUE, "the data is misaligned");
    return {address, element, {batch * (is_real ? length : 2 * bins())}, {1}};
  }

  std::complex<double> point(const double* row, int64_t i) const {
    if (has_real_input) return row[i];
    if (i >= bins()) return std::conj(point(row, length - i));
    // The library leaves the result of anything but a true half spectrum undefined.
    if (has_real_output && (2 * i) % length == 0 && row[2 * i + 1] != 0) return NAN;
    return {row[2 * i], row[2 * i + 1]};
  }

  std::vector<double> run(const std::vector<double>& input, int sign) const {
    std::vector<std::complex<double>> roots;
    for (int64_t i = 0; i < length; ++i) {
      const auto root = std::polar(1.0, sign * 2 * std::numbers::pi * i / length);
      // Quarter turns are exact in any FFT.
      roots.push_back(
          4 * i % length ? root : std::complex(std::round(root.real()), std::round(root.imag())));
    }
    std::vector<double> output;
    for (int64_t row = 0; row < batch; ++row) {
      for (int64_t k = 0; k < (has_real_output ? length : bins()); ++k) {
        std::complex<double> sum;
        for (int64_t i = 0; i < length; ++i) {
          sum += point(&input[row * (input.size() / batch)], i) * roots[i * k % length];
        }
        output.push_back(sum.real());
        if (!has_real_output) output.push_back(sum.imag());
      }
    }
    return output;
  }
};

auto& transforms = *new std::map<cufftHandle, Transform>;

template <class Body>
cufftResult with_plan(const char* name, cufftHandle handle, Body body) {
  return api(name, CUFFT_EXEC_FAILED, [&] {
    require(transforms.contains(handle), CUFFT_INVALID_PLAN, "the plan is not a live one");
    body(transforms.at(handle));
  });
}

}  // namespace
}  // namespace sim

using namespace sim;

cufftResult cufftCreate(cufftHandle* handle) {
  static cufftHandle count = 0;
  return api(__func__, CUFFT_SETUP_FAILED,
             [&] { transforms.emplace(*handle = ++count, Transform{&current_context()}); });
}

cufftResult cufftDestroy(cufftHandle handle) {
  return with_plan(__func__, handle, [&](Transform&) { transforms.erase(handle); });
}

cufftResult cufftSetAutoAllocation(cufftHandle handle, int allocates) {
  return with_plan(__func__, handle, [&](Transform& plan) { plan.allocates = allocates; });
}

cufftResult cufftSetStream(cufftHandle handle, cudaStream_t stream) {
  return with_plan(__func__, handle, [&](Transform& plan) { plan.stream = stream; });
}

cufftResult cufftSetWorkArea(cufftHandle handle, void* workspace) {
  return with_plan(__func__, handle, [&](Transform& plan) { plan.workspace = workspace; });
}

cufftResult cufftXtMakePlanMany(cufftHandle handle, int rank, long long* sizes,
                                long long* input_embedding, long long, long long,
                                cudaDataType input, long long* output_embedding, long long,
                                long long, cudaDataType output, long long batch,
                                size_t* workspace_bytes, cudaDataType execution) {
  return with_plan(__func__, handle, [&](Transform& plan) {
    require(rank == 1 && !input_embedding && !output_embedding, CUFFT_NOT_SUPPORTED,
            "this layout is not simulated");
    require(sizes[0] > 0 && batch > 0, CUFFT_INVALID_SIZE, "the transform is empty");
    const cudaDataType real = execution == CUDA_C_64F ? CUDA_R_64F : CUDA_R_32F;
    require((execution == CUDA_C_32F || execution == CUDA_C_64F) &&
                (input == execution ? output == execution || output == real
                                    : input == real && output == execution),
            CUFFT_INVALID_TYPE, "the types do not go together");
    require(!refusing(), CUFFT_NOT_SUPPORTED);
    plan.length = sizes[0], plan.batch = batch;
    plan.has_real_input = input == real, plan.has_real_output = output == real;
    plan.element = real == CUDA_R_64F ? Element::kDouble : Element::kFloat;
    *workspace_bytes = kWorkspaceBytes;
  });
}

cufftResult cufftXtExec(cufftHandle handle, void* input, void* output, int direction) {
  return with_plan(__func__, handle, [&](Transform& plan) {
    require(plan.length > 0 && plan.context == &current_context(), CUFFT_INVALID_PLAN,
            "the plan has not been made, or is another device's");
    require(plan.allocates || plan.workspace, CUFFT_NO_WORKSPACE, "there is no workspace");
    const Array from = plan.array(input, plan.has_real_input),
                to = plan.array(output, plan.has_real_output);
    const int sign = plan.has_real_input ? -1 : plan.has_real_output ? 1 : direction;
    plan.context->stream(plan.stream).enqueue("cufftXtExec", [=, device = plan.context->device] {
      use_workspace(device, plan.workspace, plan.allocates ? 0 : kWorkspaceBytes);
      to.write(device, plan.run(from.read(device), sign));
      if (plan.has_real_output) from.write(device, std::vector<double>(from.count(), NAN));
    });
  });
}
