#include "backend/cpu/patches.h"

#include "backend/cpu/copy.h"
#include "backend/cpu/gemm.h"
#include "backend/cpu/image.h"
#include "backend/cpu/prepared.h"
#include "backend/cpu/thread_pool.h"

namespace pd::cpu::patches {
namespace {

// For each row of a patch, the packed matrix [inputs, width of a patch * outputs].
std::vector<Buffer<float>> pack_by_row(const Tensor& weight) {
  const Tensor source = weight.alias(permuted(weight.geometry(), {2, 0, 3, 1}));
  const Tensor rows = Tensor::empty(source.shape(), DType::Float32);
  copy(source, rows);
  const Buffer<int64_t> offsets = offsets_of(rows, 1, 2);
  std::vector<Buffer<float>> packed;
  for (int64_t i = 0; i < rows.size(0); ++i) {
    packed.push_back(
        pack<float>({rows.data<float>() + i * rows.stride(0), offsets, rows.stride(1), 1}));
  }
  return packed;
}

}  // namespace

bool pays(const Tensor& x, const Tensor& weight, const ConvGeometry& geometry,
          const Tensor& result) {
  if (x.dtype() != DType::Float32 || x.ndim() != 4 || x.numel() == 0 || geometry.groups != 1)
    return false;
  const Dims patch = weight.shape().from(2);
  return result.size(1) < 64 && patch[1] > 1 && geometry.strides == patch &&
         geometry.pads == Dims{0, 0} && geometry.dilations == Dims{1, 1} &&
         result.shape().from(2) == Dims{x.size(2) * patch[0], x.size(3) * patch[1]};
}

void conv_transpose(const Tensor& x, const Tensor& weight, const Tensor& bias,
                    const Finisher* finisher, const Tensor& result) {
  constexpr int64_t kBandPixels = 96;
  const int64_t inputs = x.size(1), outputs = result.size(1), width = x.size(3);
  const int64_t height = weight.size(2), columns = weight.size(3) * outputs;
  const int64_t rows = x.size(0) * x.size(2), row_size = width * columns;
  const auto packed = prepared_or_made(weight, Form::Patches, {}, weight.numel() * sizeof(float),
                                       [&] { return pack_by_row(weight); });
  const Buffer<float> biases(columns);
  for (int64_t i = 0; bias && i < columns; ++i) biases[i] = bias.data<float>()[i % outputs];

  const int64_t band = ceil_div(kBandPixels, width);
  const Buffer<int64_t> from = offsets_of({band * width}, {inputs}),
                        terms = offsets_of({inputs}, {1});
  const Buffer<int64_t> to = offsets_of({band, width}, {height * row_size, columns});
  parallel_for(
      ceil_div(rows, band), grain_for(band * row_size * inputs / 8),
      [&](int64_t begin, int64_t end) {
        for (int64_t row = begin * band; row < std::min(end * band, rows); row += band) {
          const int64_t pixels = std::min(band, rows - row) * width;
          float* target = result.data<float>() + row * height * row_size;
          for (int64_t i = 0; i < height; ++i) {
            gemm<float>(
                {x.data<float>() + row * width * inputs, Offsets(from).first(pixels), terms},
                {nullptr, terms, columns, 1, (*packed)[i].data()},
                {target + i * row_size, Offsets(to).first(pixels), bias ? biases.data() : nullptr});
          }
          if (finisher)
            finisher->finish(target, target, pixels * height * weight.size(3), outputs, outputs);
        }
      });
}

}  // namespace pd::cpu::patches
