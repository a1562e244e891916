#include "backend/cpu/patches.h"

#include "backend/cpu/copy.h"
#include "backend/cpu/gemm.h"
#include "backend/cpu/image.h"
#include "backend/cpu/prepared.h"
#include "backend/cpu/thread_pool.h"

namespace pd::cpu::patches {
namespace {

// For each group of `together` rows of a patch, the packed matrix [inputs, their elements].
std::vector<Buffer<float>> pack_rows(const Tensor& weight, int64_t together) {
  const Tensor source = weight.alias(permuted(weight.geometry(), {0, 2, 3, 1}));
  const Tensor patches = Tensor::empty(source.shape(), DType::Float32);
  copy(source, patches);
  const Buffer<int64_t> offsets = offsets_of(patches, 0, 1);
  const int64_t columns = together * patches.size(2) * patches.size(3);
  std::vector<Buffer<float>> packed;
  for (int64_t start = 0; start < patches.size(1) / together * columns; start += columns) {
    packed.push_back(pack<float>({patches.data<float>() + start, offsets, columns, 1}));
  }
  return packed;
}

// Moves whole patches, each dense, to the rows of the image.
void spread(const float* patches, Offsets places, int64_t height, int64_t columns, int64_t row_size,
            float* image) {
  for (int64_t i = 0; i < height * columns; ++i) {
    float* to = image + i / columns * row_size + i % columns;
    for (size_t pixel = 0; pixel < places.size(); ++pixel)
      to[places[pixel]] = patches[pixel * height * columns + i];
  }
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
  // A product makes a vector at a time, so the smallest patches are made whole and then moved.
  const int64_t together = height * columns <= 8 ? height : 1, made = together * columns;
  const auto packed = prepared_or_made(weight, Form::Patches, {}, weight.numel() * sizeof(float),
                                       [&] { return pack_rows(weight, together); });
  const Buffer<float> biases(made);
  for (int64_t i = 0; bias && i < made; ++i) biases[i] = bias.data<float>()[i % outputs];

  const int64_t band = ceil_div(kBandPixels, width);
  const Buffer<int64_t> from = offsets_of({band * width}, {inputs}),
                        terms = offsets_of({inputs}, {1});
  const Buffer<int64_t> to = offsets_of({band, width}, {height * row_size, columns}),
                        whole = offsets_of({band * width}, {made});
  parallel_for(
      ceil_div(rows, band), grain_for(band * row_size * inputs / 8),
      [&](int64_t begin, int64_t end) {
        const Buffer<float> patches(together > 1 ? band * width * made : 0);
        for (int64_t row = begin * band; row < std::min(end * band, rows); row += band) {
          const int64_t pixels = std::min(band, rows - row) * width;
          float* target = result.data<float>() + row * height * row_size;
          const auto multiply = [&](int64_t i, float* product, Offsets places) {
            gemm<float>(
                {x.data<float>() + row * width * inputs, Offsets(from).first(pixels), terms},
                {nullptr, terms, made, 1, (*packed)[i].data()},
                {product, places.first(pixels), bias ? biases.data() : nullptr});
          };
          if (together > 1) {
            multiply(0, patches.data(), whole);
            spread(patches.data(), Offsets(to).first(pixels), height, columns, row_size, target);
          } else {
            for (int64_t i = 0; i < height; ++i) multiply(i, target + i * row_size, to);
          }
          if (finisher)
            finisher->finish(target, target, pixels * height * weight.size(3), outputs, outputs);
        }
      });
}

}  // namespace pd::cpu::patches
