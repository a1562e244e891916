#include "ops/view.h"

#include "ops/copy.h"
#include "ops/creation.h"
#include "ops/elementwise.h"
#include "ops/gather.h"
#include "ops/join.h"
#include "ops/tape.h"

namespace pd {
namespace {

Tensor make_view(const Tensor& x, const Geometry& geometry) {
  Tensor result = x.alias(geometry);
  x.impl()->has_aliases = result.impl()->has_aliases = true;
  if (grad_enabled()) {
    History& history = result.history();
    history.base = x.history().base ? x.history().base : x.impl();
    history.rewrites = history.base->history.rewrites;
  }
  return result;
}

Dims resolve_unknown_size(const Tensor& x, const Dims& requested) {
  Dims shape = requested;
  const int64_t* unknown = std::find(requested.begin(), requested.end(), -1);
  const auto position = static_cast<int>(unknown - requested.begin());
  if (position < shape.size()) shape[position] = 1;
  for (int64_t size : shape) {
    PD_CHECK(size >= 0, "the shape ", requested, " may have one -1 and no other negative size.");
  }
  const int64_t known = shape.product();
  if (position < shape.size()) shape[position] = known ? x.numel() / known : 0;
  PD_CHECK(shape.product() == x.numel(), "the ", x.numel(), " elements of shape ", x.shape(),
           " cannot take the shape ", requested, ".");
  return shape;
}

// Splits the old axes into runs that are dense within, and deals the new axes out over the runs.
std::optional<Dims> strides_for(const Tensor& x, const Dims& shape) {
  if (x.is_contiguous()) return row_major_strides(shape);
  Dims strides(shape.size(), 1);
  int target = shape.size() - 1;
  for (int axis = x.ndim() - 1; axis >= 0;) {
    const int64_t step = x.stride(axis);
    int64_t run = x.size(axis--);
    if (run == 1) continue;
    while (axis >= 0 && (x.size(axis) == 1 || x.stride(axis) == run * step)) run *= x.size(axis--);
    int64_t covered = 1;
    for (; target >= 0 && (covered < run || shape[target] == 1); --target) {
      strides[target] = covered * step;
      covered *= shape[target];
    }
    if (covered != run) return std::nullopt;
  }
  return strides;
}

bool may_repeat_elements(const Geometry& geometry) {
  Dims axes = all_axes(geometry.shape.size());
  const auto stride = [&](int64_t axis) { return std::abs(geometry.strides[axis]); };
  std::sort(axes.begin(), axes.end(), [&](int64_t a, int64_t b) { return stride(a) < stride(b); });
  int64_t reach = 0;
  for (int64_t axis : axes) {
    if (geometry.shape[axis] > 1 && stride(axis) <= reach) return true;
    reach += (geometry.shape[axis] - 1) * stride(axis);
  }
  return false;
}

int64_t product_of_positive(Dims sizes) {
  for (int64_t& size : sizes) size = std::max<int64_t>(size, 1);
  return sizes.product();
}

// Differentiates a view from where it lies in the storage, whichever operators led to it.
void record_by_geometry(const Tensor& x, const Tensor& result) {
  const auto rule = [from = x.geometry(), to = result.geometry()](const GradContext& c) {
    const Extent a = extent_of(from), b = extent_of(to);
    const int64_t begin = std::min(a.begin, b.begin);
    const Geometry span{{std::max(a.end, b.end) - begin}, {1}, begin};
    const auto read = [&](const Tensor& flat) {
      return as_strided(flat, from.shape, from.strides, from.offset - begin);
    };
    const Tensor grad = read(embed(c.grad(), to, span));
    if (!may_repeat_elements(from)) return Tensors{grad};
    const Tensor ones = full(from.shape, 1, grad.dtype(), grad.device());
    return Tensors{grad / read(embed(ones, from, span))};
  };
  record("as_strided", {x}, {result}, {}, rule);
}

}  // namespace

Tensor view(const Tensor& x, const Dims& requested) {
  const Dims shape = resolve_unknown_size(x, requested);
  const std::optional<Dims> strides = strides_for(x, shape);
  if (!strides) {
    const Tensor copy = contiguous(x);
    if (x.layout() != Layout::ChannelsLast || x.impl()->has_aliases || x.storage()->is_borrowed()) {
      return view(copy, shape);
    }
    // Channels-last was our choice, and must not cost users the view that they expect.
    x.impl()->elements = copy.impl()->elements;
    return view(x, shape);
  }
  Tensor result = make_view(x, {shape, *strides, x.offset()});
  if (needs_grad(x)) {
    record("reshape", {x}, {result}, {},
           [shape = x.shape()](const GradContext& c) { return Tensors{view(c.grad(), shape)}; });
  }
  return result;
}

Tensor reshape(const Tensor& x, const Dims& requested) {
  Dims shape = requested;
  // For an empty tensor a 0 is meant literally, unless that leaves a -1 with nothing to go by.
  const bool is_open = x.numel() == 0 && shape.contains(-1);
  const bool copies =
      x.numel() > 0 || (is_open && std::ranges::count(shape, 0) > std::ranges::count(x.shape(), 0));
  for (int i = 0; i < shape.size() && copies; ++i) {
    if (shape[i] != 0) continue;
    PD_CHECK(i < x.ndim(), "the 0 at position ", i, " of ", requested,
             " copies an axis that shape ", x.shape(), " does not have.");
    shape[i] = x.size(i);
  }
  if (is_open && shape.contains(0)) {
    const int64_t total = product_of_positive(x.shape()), known = product_of_positive(shape);
    PD_CHECK(total % known == 0, "shape ", x.shape(), " cannot take the shape ", requested, ".");
    *std::ranges::find(shape, -1) = total / known;
  }
  return view(x, shape);
}

Tensor flatten(const Tensor& x, int64_t start_axis, int64_t stop_axis) {
  const int first = wrap_axis(start_axis, x.ndim()), last = wrap_axis(stop_axis, x.ndim());
  PD_CHECK(first <= last, "start_axis ", start_axis, " comes after stop_axis ", stop_axis, ".");
  const int end = std::min(last + 1, x.ndim());
  Dims shape = x.shape().first(first);
  shape.push_back(x.shape().first(end).from(first).product());
  return view(x, join(shape, x.shape().from(end)));
}

Tensor squeeze(const Tensor& x, int64_t axis) {
  const int at = wrap_axis(axis, x.ndim());
  Dims shape = x.shape();
  if (x.ndim() > 0 && shape[at] == 1) shape.erase(at);
  return view(x, shape);
}

Tensor unsqueeze(const Tensor& x, int64_t axis) {
  Dims shape = x.shape();
  shape.insert(wrap_axis(axis, x.ndim() + 1), 1);
  return view(x, shape);
}

Tensor permute(const Tensor& x, const Dims& requested) {
  PD_CHECK(requested.size() == x.ndim(), "the permutation ", requested,
           " must list each axis of shape ", x.shape(), " once.");
  const Dims axes = wrap_axes(requested, x.ndim());
  Tensor result = make_view(x, permuted(x.geometry(), axes));
  if (needs_grad(x)) {
    record("transpose", {x}, {result}, {}, [axes](const GradContext& c) {
      return Tensors{permute(c.grad(), inverse_permutation(axes))};
    });
  }
  return result;
}

Tensor transpose(const Tensor& x, int64_t first, int64_t second) {
  const int a = wrap_axis(first, x.ndim()), b = wrap_axis(second, x.ndim());
  Dims axes = all_axes(x.ndim());
  if (a != b) std::swap(axes[a], axes[b]);
  return permute(x, axes);
}

Tensor move_axis(const Tensor& x, int64_t from, int64_t to) {
  const int source = wrap_axis(from, x.ndim()), destination = wrap_axis(to, x.ndim());
  if (source == destination) return x;
  Dims axes = all_axes(x.ndim());
  axes.erase(source);
  axes.insert(destination, source);
  return permute(x, axes);
}

Tensor broadcast_to(const Tensor& x, const Dims& shape) {
  Tensor result = make_view(x, {shape, broadcast_strides(x, shape), x.offset()});
  if (needs_grad(x)) record("broadcast", {x}, {result}, {}, pass_through);
  return result;
}

Geometry sliced(Geometry geometry, int axis, const Slice& slice) {
  PD_CHECK(slice.step != 0, "the step of a slice must not be 0.");
  const int64_t size = geometry.shape[axis];
  const int64_t step = std::clamp(slice.step, -size - 1, size + 1);
  const int64_t lowest = step > 0 ? 0 : -1, highest = size + lowest;
  const auto bound = [&](std::optional<int64_t> given, int64_t otherwise) {
    return given ? std::clamp(*given < 0 ? *given + size : *given, lowest, highest) : otherwise;
  };
  const int64_t start = bound(slice.start, step > 0 ? lowest : highest);
  const int64_t stop = bound(slice.stop, step > 0 ? highest : lowest);
  const int64_t distance = std::max<int64_t>(step > 0 ? stop - start : start - stop, 0);
  geometry.shape[axis] = ceil_div(distance, std::abs(step));
  if (distance > 0) geometry.offset += start * geometry.strides[axis];
  geometry.strides[axis] *= step;
  return geometry;
}

Geometry selected(Geometry geometry, int axis, int64_t index) {
  geometry.offset += index * geometry.strides[axis];
  geometry.shape.erase(axis);
  geometry.strides.erase(axis);
  return geometry;
}

Tensor subview(const Tensor& x, const std::function<Geometry(const Geometry&)>& pick) {
  Tensor result = make_view(x, pick(x.geometry()));
  if (needs_grad(x)) {
    const Geometry whole{x.shape(), dense_strides(x.shape(), x.layout())};
    record("slice", {x}, {result}, {}, [whole, part = pick(whole)](const GradContext& c) {
      return Tensors{as_strided(embed(c.grad(), part, whole), whole.shape, whole.strides, 0)};
    });
  }
  return result;
}

Tensor slice(const Tensor& x, int64_t axis, const Slice& slice) {
  PD_CHECK(x.ndim() > 0, "a 0-d tensor cannot be sliced.");
  const int at = wrap_axis(axis, x.ndim());
  return subview(x, [&](const Geometry& whole) { return sliced(whole, at, slice); });
}

Tensor select(const Tensor& x, int64_t axis, int64_t index) {
  PD_CHECK_AS(OutOfRange, x.ndim() > 0, "a 0-d tensor cannot be indexed.");
  const int at = wrap_axis(axis, x.ndim());
  const int64_t position = wrap_index(index, x.size(at), at);
  return subview(x, [&](const Geometry& whole) { return selected(whole, at, position); });
}

Tensors unbind(const Tensor& x, int64_t axis) {
  PD_CHECK(x.ndim() > 0, "a 0-d tensor has no axis to take apart.");
  const int at = wrap_axis(axis, x.ndim());
  Tensors parts;
  for (int64_t i = 0; i < x.size(at); ++i)
    parts.push_back(make_view(x, selected(x.geometry(), at, i)));
  if (needs_grad(x) && !parts.empty()) {
    record("unbind", {x}, parts, {},
           [at](const GradContext& c) { return Tensors{stack(c.grads, at)}; });
  }
  return parts;
}

Tensor as_strided(const Tensor& x, const Dims& shape, const Dims& strides, int64_t offset) {
  PD_CHECK(shape.size() == strides.size(), "shape ", shape, " and strides ", strides,
           " differ in length.");
  Tensor result = make_view(x, {shape, strides, offset});
  const Extent extent = extent_of(result.geometry());
  const int64_t available = x.storage()->bytes() / size_of(x.dtype());
  PD_CHECK(result.numel() == 0 || (extent.begin >= 0 && extent.end <= available), "shape ", shape,
           " with strides ", strides, " at offset ", offset, " reaches outside the ", available,
           " stored elements.");
  if (needs_grad(x)) record_by_geometry(x, result);
  return result;
}

Tensor embed(const Tensor& values, const Geometry& part, const Geometry& whole) {
  const Extent extent = extent_of(whole);
  const Geometry at{part.shape, part.strides, part.offset - extent.begin};
  Tensor flat = zeros({extent.end - extent.begin}, values.dtype(), values.device());
  if (values.numel() == 0) return flat;
  if (may_repeat_elements(at)) {
    const Tensor positions = arange(0, 1, flat.numel(), DType::Int64, flat.device()).alias(at);
    return scatter(flat, 0, {positions}, values, Combine::Add);
  }
  set_value(flat.alias(at), values);
  if (needs_grad(values)) {
    record("embed", {values}, {flat}, {}, [at](const GradContext& c) {
      const Tensor grad = contiguous(c.grad());
      return Tensors{as_strided(grad, at.shape, at.strides, grad.offset() + at.offset)};
    });
  }
  return flat;
}

Tensor view_dtype(const Tensor& x, DType dtype) {
  const int64_t from = size_of(x.dtype()), to = size_of(dtype);
  Geometry geometry = x.geometry();
  if (from != to) {
    PD_CHECK(x.ndim() > 0 && x.size(-1) * from % to == 0, "the last axis of shape ", x.shape(),
             " in ", x.dtype(), " is not a whole number of ", dtype, " elements.");
    bool fits = (x.stride(-1) == 1 || x.size(-1) == 1) && x.offset() * from % to == 0;
    for (int i = 0; i < x.ndim() - 1; ++i) fits &= x.size(i) <= 1 || x.stride(i) * from % to == 0;
    if (!fits && x.numel() > 0) {
      const Tensor copy = Tensor::empty(x.shape(), x.dtype(), x.device());
      set_value(copy, x);
      return view_dtype(copy, dtype);
    }
    for (int64_t& stride : geometry.strides) stride = stride * from / to;
    geometry.strides.back() = 1;
    geometry.shape.back() = x.size(-1) * from / to;
    geometry.offset = x.offset() * from / to;
  }
  Tensor result(x.storage(), geometry, dtype);
  x.impl()->has_aliases = result.impl()->has_aliases = true;
  return result;
}

Tensor as_real(const Tensor& x) {
  PD_CHECK_AS(InvalidType, is_complex(x.dtype()), "x must be complex, but is ", x.dtype(), ".");
  Tensor result = view_dtype(unsqueeze(detach(x), -1), real_dtype(x.dtype()));
  if (needs_grad(x)) {
    record("as_real", {x}, {result}, {},
           [](const GradContext& c) { return Tensors{as_complex(c.grad())}; });
  }
  return result;
}

Tensor as_complex(const Tensor& x) {
  PD_CHECK_AS(InvalidType, x.dtype() == DType::Float32 || x.dtype() == DType::Float64,
              "x must be float32 or float64, but is ", x.dtype(), ".");
  PD_CHECK(x.ndim() > 0 && x.size(-1) == 2, "the last axis must have size 2, but x has shape ",
           x.shape(), ".");
  Tensor result = detach(squeeze(view_dtype(x, complex_dtype(x.dtype())), -1));
  if (needs_grad(x)) {
    record("as_complex", {x}, {result}, {},
           [](const GradContext& c) { return Tensors{as_real(c.grad())}; });
  }
  return result;
}

void refresh_view(const Tensor& x) {
  History& history = x.history();
  const Tensor base(history.base);
  history.rewrites = base.history().rewrites;
  if (base.storage() == x.storage() && requires_grad(base)) record_by_geometry(base, x);
}

}  // namespace pd
