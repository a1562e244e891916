#include "backend/cpu/winograd.h"

#include "backend/cpu/copy.h"
#include "backend/cpu/gemm.h"
#include "backend/cpu/prepared.h"
#include "backend/cpu/simd/winograd.h"
#include "backend/cpu/thread_pool.h"

namespace pd::cpu::winograd {
namespace {

using simd::Basis;

constexpr int kTile = 4, kPatch = 6, kPoints = kPatch * kPatch, kTaps = 9;
// Tiles are taken in batches whose points stay in cache, unless that leaves too few of them to
// make up for reading all the filters again.
constexpr int64_t kBatchBytes = 512 << 10;

// An odd number of cache lines, so that the 36 points fall into different sets.
constexpr int64_t apart(int64_t size) { return round_up(size, 32) + 16; }

// A [rows, columns] matrix for each point.
class Points {
 public:
  Points(int64_t rows, int64_t columns)
      : columns_(columns),
        stride_(apart(rows * columns)),
        values_(kPoints * stride_),
        row_offsets_(offsets_of({rows}, {columns})),
        column_offsets_(offsets_of({columns}, {1})) {}

  float* matrix(int64_t point) const { return &values_[point * stride_]; }
  Offsets rows(int64_t count) const { return Offsets(row_offsets_).first(count); }
  Offsets columns() const { return column_offsets_; }

  // Moves each of the first rows to or from the square of pixels that `locate` points out.
  void exchange(Basis basis, int64_t count, FunctionRef<void(int64_t row, float** square)> locate,
                const float* bias = nullptr, const Finisher* finisher = nullptr) const {
    const bool is_source = basis == Basis::ToOutput || basis == Basis::ToFilter;
    parallel_for(count, grain_for(kPoints * columns_), [&](int64_t begin, int64_t end) {
      float *points[kPoints], *square[kPoints];
      for (int64_t row = begin; row < end; ++row) {
        for (int i = 0; i < kPoints; ++i) points[i] = matrix(i) + row * columns_;
        locate(row, square);
        PD_SIMD(change_basis)(basis, is_source ? points : square, is_source ? square : points, bias,
                              columns_);
        for (int i = 0; finisher && i < kTile * kTile && square[i]; i += kTile) {
          const int64_t width = std::find(square + i, square + i + kTile, nullptr) - (square + i);
          finisher->finish(square[i], square[i], width, columns_, columns_);
        }
      }
    });
  }

 private:
  int64_t columns_, stride_;
  Buffer<float> values_;
  Buffer<int64_t> row_offsets_, column_offsets_;
};

// The 4 x 4 tiles that cover a batch of output images.
class Tiles {
 public:
  explicit Tiles(const Tensor& output)
      : images_(output.size(0)),
        down_(ceil_div(output.size(2), kTile)),
        across_(ceil_div(output.size(3), kTile)) {}

  int64_t count() const { return images_ * down_ * across_; }

  // The square of `side` pixels that starts `pads` before the tile; null outside the image.
  void locate(const Tensor& image, int64_t tile, int side, const Dims& pads, float** square) const {
    const int64_t channels = image.size(1), height = image.size(2), width = image.size(3);
    float* pixels = image.data<float>() + tile / (down_ * across_) * height * width * channels;
    const int64_t top = tile / across_ % down_ * kTile - pads[0],
                  left = tile % across_ * kTile - pads[1];
    for (int64_t h = top; h < top + side; ++h) {
      for (int64_t w = left; w < left + side; ++w) {
        const bool is_inside = h >= 0 && h < height && w >= 0 && w < width;
        *square++ = is_inside ? pixels + (h * width + w) * channels : nullptr;
      }
    }
  }

  // Starts to load the pixels that these tiles do not share with those above them and to the left.
  void fetch(const Tensor& image, int64_t begin, int64_t end, const Dims& pads) const {
    const Dims fresh{pads[0] - (kPatch - kTile), pads[1] - (kPatch - kTile)};
    for (float* square[kTile * kTile]; begin < end; ++begin) {
      locate(image, begin, kTile, fresh, square);
      for (const float* pixel : square) {
        for (int64_t c = 0; pixel && c < image.size(1); c += 16)
          __builtin_prefetch(pixel + c, 0, 2);
      }
    }
  }

 private:
  int64_t images_, down_, across_;
};

// The weight as [source channels, taps, target channels].
Tensor by_source_channel(const Tensor& weight, bool is_transposed) {
  const Geometry flat{
      {weight.size(0), weight.size(1), kTaps}, {weight.size(1) * kTaps, kTaps, 1}, weight.offset()};
  return weight.alias(permuted(flat, is_transposed ? Dims{0, 2, 1} : Dims{1, 2, 0}));
}

// The weight in the basis of the points, packed. The change of basis treats each element alike,
// so it can follow the packing, of which there is then a quarter as much.
class Filters {
 public:
  Filters(const Tensor& weight, bool is_transposed)
      : outputs_(weight.size(is_transposed)),
        rows_(offsets_of({weight.size(!is_transposed)}, {kTaps * outputs_})) {
    const Tensor taps = Tensor::empty({rows_.size(), kTaps, outputs_}, DType::Float32);
    copy(by_source_channel(weight, is_transposed), taps);
    std::vector<Buffer<float>> packed;
    for (int tap = 0; tap < kTaps; ++tap) {
      const int64_t start = (is_transposed ? kTaps - 1 - tap : tap) * outputs_;
      packed.push_back(pack<float>({taps.data<float>() + start, rows_, outputs_, 1}));
    }
    const int64_t size = packed[0].size();
    stride_ = apart(size);
    values_ = Buffer<float>(kPoints * stride_);
    parallel_for(ceil_div(size, 64), grain_for(64 * kPoints), [&](int64_t begin, int64_t end) {
      float *from[kTaps], *to[kPoints];
      for (int i = 0; i < kTaps; ++i) from[i] = &packed[i][begin * 64];
      for (int i = 0; i < kPoints; ++i) to[i] = &values_[i * stride_ + begin * 64];
      PD_SIMD(change_basis)(Basis::FromFilter, from, to, nullptr,
                            std::min(end * 64, size) - begin * 64);
    });
  }

  Right<float> at(int64_t point) const {
    return {nullptr, rows_, outputs_, 1, &values_[point * stride_]};
  }

 private:
  int64_t outputs_, stride_;
  Buffer<int64_t> rows_;
  Buffer<float> values_{0};
};

// Threads take tiles of their own, which keeps the points in their own cache, where each gets
// enough. Otherwise they share every step.
struct Schedule {
  Schedule(int64_t tiles, int64_t inputs, int64_t outputs) {
    const int64_t least = (inputs + outputs) / 4, threads = available_threads();
    parts = tiles >= threads * least ? threads : 1;
    const int64_t fitting = kBatchBytes / (kPoints * (inputs + outputs) * sizeof(float));
    const int64_t share = ceil_div(tiles, parts);
    batch = round_up(ceil_div(share, std::max<int64_t>(share / std::max(fitting, least), 1)), 6);
  }

  int64_t parts, batch;
};

void for_each_point(FunctionRef<void(int64_t)> body) {
  parallel_for(kPoints, 1, [&](int64_t begin, int64_t end) {
    for (int64_t point = begin; point < end; ++point) body(point);
  });
}

}  // namespace

bool pays(const Tensor& weight, const ConvGeometry& geometry, const Tensor& output) {
  const Dims ones{1, 1};
  if (weight.dtype() != DType::Float32 || weight.shape().from(2) != Dims{3, 3} ||
      geometry.groups != 1 || geometry.strides != ones || geometry.dilations != ones) {
    return false;
  }
  // A tile of 16 pixels costs as much as about 7 done directly, and a filter as 64 tiles; or as 10,
  // if it is kept from call to call and only has to be read.
  const int64_t pixels = output.size(0) * output.size(2) * output.size(3);
  const auto [fewer, more] = std::minmax({weight.size(0), weight.size(1)});
  return (fewer >= 32 || (fewer >= 24 && more >= 64)) &&
         pixels > 7 * (Tiles(output).count() + (geometry.is_weight_fixed ? 10 : 64));
}

void conv(bool is_transposed, const Tensor& x, const Tensor& weight, const Tensor& bias,
          const ConvGeometry& geometry, const Finisher* finisher, const Tensor& result) {
  const int64_t inputs = x.size(1), outputs = result.size(1);
  const auto filters = prepared_or_made(
      weight, is_transposed ? Form::TransposedWinograd : Form::Winograd, {},
      kPoints * inputs * outputs * sizeof(float), [&] { return Filters(weight, is_transposed); });
  // At stride 1, the transpose is a convolution with the flipped filter.
  const Dims pads =
      is_transposed ? Dims{2 - geometry.pads[0], 2 - geometry.pads[1]} : geometry.pads;
  const Tiles tiles(result);
  const Schedule schedule(tiles.count(), inputs, outputs);
  // An image this large comes from memory, which would otherwise idle during the products.
  const bool fetches = x.numel() >= 1 << 20;
  parallel_parts(tiles.count(), schedule.parts, [&](int64_t, int64_t begin, int64_t end) {
    const Points patches(schedule.batch, inputs), sums(schedule.batch, outputs);
    for (int64_t first = begin; first < end; first += schedule.batch) {
      const int64_t count = std::min(schedule.batch, end - first);
      patches.exchange(Basis::FromInput, count, [&](int64_t i, float** square) {
        tiles.locate(x, first + i, kPatch, pads, square);
      });
      const int64_t next = first + count,
                    ahead = fetches ? std::min(schedule.batch, end - next) : 0;
      for_each_point([&](int64_t point) {
        tiles.fetch(x, next + ahead * point / kPoints, next + ahead * (point + 1) / kPoints, pads);
        gemm<float>({patches.matrix(point), patches.rows(count), patches.columns()},
                    filters->at(point), {sums.matrix(point), sums.rows(count)});
      });
      sums.exchange(
          Basis::ToOutput, count,
          [&](int64_t i, float** square) {
            tiles.locate(result, first + i, kTile, {0, 0}, square);
          },
          bias.data_or_null<float>(), finisher);
    }
  });
}

void conv_weight_grad(const Tensor& x, const Tensor& grad, const ConvGeometry& geometry,
                      const Tensor& result) {
  const int64_t inputs = x.size(1), outputs = grad.size(1);
  const Tiles tiles(grad);
  const Schedule schedule(tiles.count(), inputs, outputs);
  const Tensor taps = Tensor::empty({schedule.parts * inputs, kTaps, outputs}, DType::Float32);
  const auto taps_of = [&](int64_t part) {
    return taps.alias({taps.shape().with(0, inputs), taps.strides(), part * result.numel()});
  };
  parallel_parts(tiles.count(), schedule.parts, [&](int64_t part, int64_t begin, int64_t end) {
    const Points filters(inputs, outputs), patches(schedule.batch, inputs),
        grads(schedule.batch, outputs);
    for (int64_t first = begin; first < end; first += schedule.batch) {
      const int64_t count = std::min(schedule.batch, end - first);
      patches.exchange(Basis::FromInput, count, [&](int64_t i, float** square) {
        tiles.locate(x, first + i, kPatch, geometry.pads, square);
      });
      grads.exchange(Basis::FromOutput, count, [&](int64_t i, float** square) {
        tiles.locate(grad, first + i, kTile, {0, 0}, square);
      });
      for_each_point([&](int64_t point) {
        gemm<float>({patches.matrix(point), patches.columns(), patches.rows(count)},
                    {grads.matrix(point), grads.rows(count), outputs, 1},
                    {filters.matrix(point), filters.rows(inputs), nullptr, first > begin});
      });
    }
    float* sums = taps_of(part).data<float>();
    filters.exchange(Basis::ToFilter, inputs, [&](int64_t row, float** square) {
      for (int tap = 0; tap < kTaps; ++tap) square[tap] = sums + (row * kTaps + tap) * outputs;
    });
  });
  float* total = taps.data<float>();
  for (int64_t part = 1, size = result.numel(); part < schedule.parts; ++part) {
    std::transform(total, total + size, total + part * size, total, std::plus());
  }
  copy(taps_of(0), by_source_channel(result, false));
}

}  // namespace pd::cpu::winograd
