#include "library.h"

#include <cstring>

#include "memory.h"
#include "narrow.h"

namespace sim {
namespace {

template <class T, class Visitor>
void for_each_element(const Array& array, int device, Visitor visit) {
  const int64_t count = array.count();
  require(array.address % sizeof(T) == 0, CUDA_ERROR_MISALIGNED_ADDRESS,
          "an operand is misaligned");
  T* element = reinterpret_cast<T*>(resolve(device, array.address, array.span() * sizeof(T)));
  std::vector<int64_t> index(array.shape.size());
  for (int64_t flat = 0; flat < count; ++flat) {
    visit(*element, flat);
    for (size_t axis = index.size(); axis-- > 0;) {
      if (++index[axis] < array.shape[axis]) {
        element += array.strides[axis];
        break;
      }
      element -= (array.shape[axis] - 1) * array.strides[axis];
      index[axis] = 0;
    }
  }
}

}  // namespace

int64_t Array::count() const {
  int64_t count = 1;
  for (const int64_t size : shape) count *= size;
  return count;
}

int64_t Array::span() const {
  int64_t span = 1;
  for (size_t axis = 0; axis < shape.size(); ++axis) span += (shape[axis] - 1) * strides[axis];
  return span;
}

std::vector<double> Array::read(int device) const {
  std::vector<double> values(count());
  const auto load = [&]<class T>(double (*widen)(T)) {
    for_each_element<T>(*this, device, [&](T stored, int64_t i) { values[i] = widen(stored); });
  };
  switch (element) {
    case Element::kHalf:
      load(Half::widen);
      break;
    case Element::kBFloat:
      load(BFloat::widen);
      break;
    case Element::kFloat:
      load(+[](float a) { return double{a}; });
      break;
    case Element::kTensorFloat:
      load(+[](float a) { return double{round_to_tf32(a)}; });
      break;
    case Element::kDouble:
      load(+[](double a) { return a; });
      break;
  }
  return values;
}

void Array::write(int device, const std::vector<double>& values) const {
  const auto store = [&]<class T>(T (*narrow)(double)) {
    for_each_element<T>(*this, device, [&](T& stored, int64_t i) { stored = narrow(values[i]); });
  };
  switch (element) {
    case Element::kHalf:
      return store(Half::narrow);
    case Element::kBFloat:
      return store(BFloat::narrow);
    case Element::kDouble:
      return store(+[](double a) { return a; });
    default:
      return store(+[](double a) { return float(a); });
  }
}

double read_scale(const void* pointer, Element element) {
  return element == Element::kDouble ? *static_cast<const double*>(pointer)
                                     : *static_cast<const float*>(pointer);
}

void blend(std::vector<double>& values, double alpha, double beta, const Array& prior, int device) {
  for (double& value : values) value *= alpha;
  if (beta == 0) return;
  const std::vector<double> before = prior.read(device);
  for (size_t i = 0; i < values.size(); ++i) values[i] += beta * before[i];
}

void use_workspace(int device, const void* workspace, size_t size) {
  if (size)
    std::memset(resolve(device, reinterpret_cast<uint64_t>(workspace), size), kGarbage, size);
}

}  // namespace sim
