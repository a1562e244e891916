#include <cstring>
#include <functional>
#include <numeric>

#include "backend/cpu/buffer.h"
#include "backend/cpu/strided_loop.h"
#include "backend/cpu/thread_pool.h"
#include "core/dispatch.h"
#include "ops/kernels.h"

namespace pd::cpu {
namespace {

constexpr int64_t kPiece = 2048;

// Element [o, p, i] of a selection lies at outer[o] + picked[p] + inner[i].
struct Addresses {
  Addresses(const Tensor& x, int axis, TensorSpan indices, ErrorKind refusal)
      : outer(offsets_of(x, 0, axis)),
        inner(offsets_of(x, axis + static_cast<int>(indices.size()), x.ndim())),
        picked_(Tensor::empty(indices[0].shape(), DType::Int64)),
        refusal_(refusal) {
    for (int64_t i = 0; i < inner.size(); ++i) is_inner_dense &= inner[i] == i;
    constexpr size_t kAtOnce = StridedLoop::kMaxOperands - 1;
    for (size_t first = 0; first < indices.size(); first += kAtOnce) {
      const TensorSpan group = indices.subspan(first, std::min(kAtOnce, indices.size() - first));
      add(x, axis + static_cast<int>(first), group, first == 0);
    }
  }

  int64_t count() const { return picked_.numel(); }
  const int64_t* picked() const { return picked_.data<int64_t>(); }

  Buffer<int64_t> outer, inner;
  bool is_inner_dense = true;

 private:
  void add(const Tensor& x, int first_axis, TensorSpan indices, bool starts_afresh) {
    const StridedLoop loop(picked_, indices);
    const int given = static_cast<int>(indices.size());
    const auto add_run = [&](std::byte* const* at, int64_t length) {
      int64_t* const out = reinterpret_cast<int64_t*>(at[0]);
      const auto offsets = [&](int k) {
        const int axis = first_axis + k;
        return [this, axis, from = at[k + 1], step = loop.step(k + 1), size = x.size(axis),
                stride = x.stride(axis)](int64_t i) {
          const int64_t position = *reinterpret_cast<const int64_t*>(from + i * step);
          const bool is_inside = static_cast<uint64_t>(position) < static_cast<uint64_t>(size);
          return stride * (is_inside ? position : wrap_index(position, size, axis, refusal_));
        };
      };
      // An index that is broadcast along the run, as most of take_along_axis's are, is read once.
      int64_t shared = 0;
      for (int k = 0; k < given; ++k) shared += loop.step(k + 1) == 0 ? offsets(k)(0) : 0;
      for (int64_t i = 0; i < length; ++i) out[i] = shared + (starts_afresh ? 0 : out[i]);
      for (int k = 0; k < given; ++k) {
        if (loop.step(k + 1) == 0) continue;
        const auto offset = offsets(k);
        for (int64_t i = 0; i < length; ++i) out[i] += offset(i);
      }
    };
    parallel_for(count(), kGrain, [&](int64_t begin, int64_t end) {
      // In pieces, so that the passes over a run stay in the cache.
      for (; begin < end; begin += kPiece) {
        loop.for_each_run(begin, std::min(begin + kPiece, end), add_run);
      }
    });
  }

  Tensor picked_;
  ErrorKind refusal_;
};

void gather(const Tensor& x, int axis, TensorSpan indices, ErrorKind refusal,
            const Tensor& result) {
  const Addresses at(x, axis, indices, refusal);
  if (result.numel() == 0) return;
  const int64_t width = at.inner.size(), count = at.count();
  const int64_t* picked = at.picked();
  dispatch_by_size(x.dtype(), [&]<class T>() {
    parallel_for(at.outer.size() * count, grain_for(width), [&](int64_t begin, int64_t end) {
      const T* source = x.data<T>();
      T* to = result.data<T>() + begin * width;
      for (int64_t o = begin / count; o * count < end; ++o) {
        const T* const block = source + at.outer[o];
        const int64_t last = std::min(end - o * count, count);
        int64_t p = std::max<int64_t>(begin - o * count, 0);
        if (width == 1) {
          for (const int64_t* offset = picked + p; offset < picked + last;)
            *to++ = block[*offset++];
        } else if (at.is_inner_dense && width > 4) {
          for (; p < last; ++p, to += width) std::memcpy(to, block + picked[p], width * sizeof(T));
        } else {
          for (; p < last; ++p) {
            for (int64_t i = 0; i < width; ++i) *to++ = block[picked[p] + at.inner[i]];
          }
        }
      }
    });
  });
}

// Threads divide the outer and inner axes, never the indices, so repeated indices meet in order.
template <class T, class Operation>
void combine_into(const Tensor& target, const Addresses& at, const Tensor& values,
                  Operation operation) {
  constexpr int64_t kStrip = 128;
  const int64_t width = at.inner.size(), count = at.count(), strips = ceil_div(width, kStrip);
  const int64_t* picked = at.picked();
  const int64_t grain = grain_for(count * std::min(width, kStrip));
  parallel_for(at.outer.size() * strips, grain, [&](int64_t begin, int64_t end) {
    for (int64_t task = begin; task < end; ++task) {
      const int64_t o = task / strips, first = task % strips * kStrip;
      const int64_t last = std::min(first + kStrip, width);
      const T* from = values.data<T>() + o * count * width;
      T* block = target.data<T>() + at.outer[o];
      if (width == 1) {
        for (const int64_t *offset = picked, *stop = picked + count; offset < stop; ++offset) {
          block[*offset] = operation(block[*offset], *from++);
        }
        continue;
      }
      for (int64_t p = 0; p < count; ++p, from += width) {
        T* to = block + picked[p];
        for (int64_t i = first; i < last; ++i)
          to[at.inner[i]] = operation(to[at.inner[i]], from[i]);
      }
    }
  });
}

template <class T>
T combined(Combine combine, T old_value, T new_value) {
  const Wide<T> a = old_value, b = new_value;
  if constexpr (!is_complex(dtype_of<T>)) {
    if (combine == Combine::Max) return a > b || a != a ? old_value : new_value;
    if (combine == Combine::Min) return a < b || a != a ? old_value : new_value;
  }
  if constexpr (std::is_same_v<T, bool>) {
    return combine == Combine::Add ? a || b : a && b;
  } else {
    return T(combine == Combine::Add ? a + b : a * b);
  }
}

void scatter(Combine combine, const Tensor& values, int axis, TensorSpan indices, ErrorKind refusal,
             const Tensor& target) {
  const Addresses at(target, axis, indices, refusal);
  if (values.numel() == 0) return;
  if (combine == Combine::Assign) {
    return dispatch_by_size(target.dtype(), [&]<class T>() {
      combine_into<T>(target, at, values, [](T, T value) { return value; });
    });
  }
  if (combine == Combine::Add && target.dtype() == DType::Float32) {
    return combine_into<float>(target, at, values, std::plus<float>());
  }
  if (combine == Combine::Add && target.dtype() == DType::Int64) {
    return combine_into<uint64_t>(target, at, values, std::plus<uint64_t>());
  }
  dispatch_all(target.dtype(), [&]<class T>() {
    combine_into<T>(target, at, values, [combine](T a, T b) { return combined(combine, a, b); });
  });
}

// Writes the coordinates of the true elements from `begin` up to `end`, and stops at `full`.
void list_set(const Tensor& mask, int64_t begin, int64_t end, int64_t* to, const int64_t* full) {
  const auto* const is_set = mask.data<uint8_t>();
  const int last = mask.ndim() - 1;
  const int64_t width = mask.size(last);
  Dims position(mask.ndim());
  for (int64_t axis = last, rest = begin; axis >= 0; rest /= mask.size(axis--)) {
    position[axis] = rest % mask.size(axis);
  }
  while (begin < end) {
    const int64_t column = position[last], length = std::min({kPiece, width - column, end - begin});
    // Every column is written, and kept only if it is set: there is no branch to mispredict.
    int64_t columns[kPiece], found = 0;
    for (int64_t i = 0; i < length; ++i) {
      columns[found] = column + i;
      found += is_set[begin + i] != 0;
    }
    found = std::min(found, (full - to) / mask.ndim());
    for (int axis = 0; axis <= last; ++axis) {
      const int64_t fixed = position[axis], step = last + 1;
      for (int64_t i = 0; i < found; ++i) to[i * step + axis] = axis < last ? fixed : columns[i];
    }
    to += found * mask.ndim();
    begin += length;
    position[last] += length;
    for (int axis = last; axis > 0 && position[axis] == mask.size(axis); --axis) {
      position[axis] = 0;
      ++position[axis - 1];
    }
  }
}

void nonzero(const Tensor& mask, const Tensor& result) {
  if (result.numel() == 0) return;
  const auto* const is_set = mask.data<uint8_t>();
  const int64_t parts = part_count(mask.numel(), 4 * kGrain);
  Buffer<int64_t> before(parts + 1, 0);
  parallel_parts(mask.numel(), parts, [&](int64_t part, int64_t begin, int64_t end) {
    if (part + 1 == parts) return;
    before[part + 1] = end - begin - std::count(is_set + begin, is_set + end, 0);
  });
  std::partial_sum(before.data(), before.data() + parts, before.data());
  parallel_parts(mask.numel(), parts, [&](int64_t part, int64_t begin, int64_t end) {
    // Bounded by the result too, in case another thread has set more since they were counted.
    int64_t* const to = result.data<int64_t>();
    const int64_t first = std::min(before[part] * mask.ndim(), result.numel());
    list_set(mask, begin, end, to + first, to + result.numel());
  });
}

PD_PROVIDE(CPU, gather);
PD_PROVIDE(CPU, scatter);
PD_PROVIDE(CPU, nonzero);

}  // namespace
}  // namespace pd::cpu
