// One engine serves the elements in order, which keeps a seeded run reproducible; so these kernels
// use one thread.
#include "ops/sampling.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>
#include <vector>

#include "core/random.h"

namespace pd::cpu {
namespace {

using Engine = Mersenne;

// Beyond this the standard library's counting samplers lose their precision, or never return.
constexpr double kLargestExactCount = 1e12;

double unit(Engine& engine) { return std::uniform_real_distribution<double>()(engine); }
double bell(Engine& engine) { return std::normal_distribution<double>()(engine); }

template <class T, class Draw>
void fill(Generator* generator, const Tensor& out, Draw draw) {
  generator->with_engine([&](Engine& engine) {
    T* values = out.data<T>();
    for (int64_t i = 0; i < out.numel(); ++i) values[i] = draw(engine, i);
  });
}

void poisson(Generator* generator, const Tensor& means, const Tensor& out) {
  fill<double>(generator, out, [means = means.data<double>()](Engine& engine, int64_t i) -> double {
    const double mean = means[i];
    if (std::isinf(mean)) return std::max(mean, 0.0);
    if (mean > kLargestExactCount) return std::rint(mean + std::sqrt(mean) * bell(engine));
    if (mean > 0) return std::poisson_distribution<int64_t>(mean)(engine);
    engine.discard(1);  // As upstream does, so that the later elements agree.
    return 0;
  });
}

// Marsaglia and Tsang, "A simple method for generating gamma variables" (2000).
double draw_gamma(Engine& engine, double shape) {
  if (!(shape > 0)) return std::isnan(shape) ? shape : 0;
  if (std::isinf(shape)) return shape;
  if (shape < 1) {
    const double shrink = std::pow(1 - unit(engine), 1 / shape);
    return shrink * draw_gamma(engine, shape + 1);
  }
  const double d = shape - 1.0 / 3, c = 1 / std::sqrt(9 * d);
  for (;;) {
    const double x = bell(engine), root = 1 + c * x;
    if (root <= 0) continue;
    const double v = root * root * root, u = 1 - unit(engine);
    if (u < 1 - 0.0331 * x * x * x * x) return d * v;
    if (std::log(u) < x * x / 2 + d * (1 - v + std::log(v))) return d * v;
  }
}

void standard_gamma(Generator* generator, const Tensor& shapes, const Tensor& out) {
  fill<double>(generator, out, [shapes = shapes.data<double>()](Engine& engine, int64_t i) {
    return draw_gamma(engine, shapes[i]);
  });
}

int64_t draw_binomial(Engine& engine, int64_t count, double chance) {
  int64_t successes = 0;
  // The median trial's uniform draw is a beta variable, and settles half of the trials at once.
  while (count > kLargestExactCount && chance > 0 && chance < 1) {
    const int64_t half = count / 2;
    const double below = draw_gamma(engine, half);
    const double median = below / (below + draw_gamma(engine, count - half + 1));
    const bool succeeds = median < chance;
    successes += succeeds ? half : 0;
    count = succeeds ? count - half : half - 1;
    chance = succeeds ? (chance - median) / (1 - median) : chance / median;
  }
  if (count <= 0 || !(chance > 0)) return successes;
  if (chance >= 1) return successes + count;
  return successes + std::binomial_distribution<int64_t>(count, chance)(engine);
}

void binomial(Generator* generator, const Tensor& counts, const Tensor& chances,
              const Tensor& out) {
  fill<int64_t>(generator, out, [&](Engine& engine, int64_t i) {
    return draw_binomial(engine, counts.data<int64_t>()[i], chances.data<double>()[i]);
  });
}

// Weights at the leaves of a binary tree of sums: a draw or a removal takes logarithmic time.
class Urn {
 public:
  explicit Urn(int64_t size)
      : size_(size), leaves_(std::bit_ceil<uint64_t>(size)), sums_(2 * leaves_) {}

  // Returns how many of the weights can be drawn.
  int64_t load(const double* weights) {
    int64_t positive = 0;
    for (int64_t i = 0; i < size_; ++i) {
      PD_CHECK(weights[i] >= 0, "the weights must not be negative or NaN, but one is ", weights[i],
               ".");
      positive += weights[i] > 0;
      sums_[leaves_ + i] = weights[i];
    }
    for (int64_t node = leaves_ - 1; node > 0; --node) update(node);
    PD_CHECK(positive > 0, "a vector of weights must not sum to zero.");
    PD_CHECK(std::isfinite(sums_[1]), "the weights must have a finite sum, but it is ", sums_[1],
             ".");
    return positive;
  }

  int64_t draw(Engine& engine) const {
    double target = unit(engine) * sums_[1];
    int64_t node = 1;
    while (node < leaves_) {
      node *= 2;
      // The second test keeps rounding from leading into a branch without weight.
      if (target >= sums_[node] && sums_[node + 1] > 0) target -= sums_[node++];
    }
    return node - leaves_;
  }

  void remove(int64_t index) {
    sums_[leaves_ + index] = 0;
    for (int64_t node = (leaves_ + index) / 2; node > 0; node /= 2) update(node);
  }

 private:
  void update(int64_t node) { sums_[node] = sums_[2 * node] + sums_[2 * node + 1]; }

  int64_t size_, leaves_;
  std::vector<double> sums_;
};

void multinomial(Generator* generator, const Tensor& weights, bool replacement, const Tensor& out) {
  const int64_t size = weights.size(-1), count = out.size(-1);
  Urn urn(size);
  fill<int64_t>(generator, out, [&](Engine& engine, int64_t i) {
    if (i % count == 0) {
      const int64_t available = urn.load(weights.data<double>() + i / count * size);
      PD_CHECK(replacement || count <= available, "cannot draw ", count,
               " samples without replacement from ", available, " categories that have weight.");
    }
    const int64_t index = urn.draw(engine);
    if (!replacement) urn.remove(index);
    return index;
  });
}

void random_residues(Generator* generator, int64_t first, int64_t last, const Tensor& out) {
  const uint64_t range = uint64_t(last) - uint64_t(first) + 1;  // Zero stands for 2^64.
  // Upstream's stream takes only the low half of the bits for a short range.
  const uint64_t mask = range - 1 < (1 << 28) - 1 ? UINT32_MAX : UINT64_MAX;
  // The values above the last whole multiple of the range would favour small residues.
  const uint64_t highest = range ? mask - (mask - range + 1) % range : mask;
  fill<int64_t>(generator, out, [=](Engine& engine, int64_t) {
    uint64_t bits = engine() & mask;
    while (bits > highest) bits = engine() & mask;
    return int64_t(first + (range ? bits % range : bits));
  });
}

PD_PROVIDE(CPU, poisson);
PD_PROVIDE(CPU, standard_gamma);
PD_PROVIDE(CPU, binomial);
PD_PROVIDE(CPU, multinomial);
PD_PROVIDE(CPU, random_residues);

}  // namespace
}  // namespace pd::cpu
