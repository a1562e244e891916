#include "python/autocast.h"

#include "ops/copy.h"
#include "python/bindings.h"

namespace pd::python {
namespace {

bool is_sequence(py::handle value) {
  return PyList_CheckExact(value.ptr()) || PyTuple_CheckExact(value.ptr());
}

// Whoever chose float64 wants it kept.
bool is_castable(py::handle value) {
  if (!is_tensor(value)) return false;
  const DType dtype = unwrap(value).dtype();
  return dtype == DType::Float16 || dtype == DType::BFloat16 || dtype == DType::Float32;
}

std::optional<DType> widest_dtype(std::span<py::object> arguments) {
  std::optional<DType> widest;
  const auto include = [&](py::handle value) {
    if (!is_castable(value) || unwrap(value).ndim() == 0) return;
    widest = promote(widest.value_or(unwrap(value).dtype()), unwrap(value).dtype());
  };
  for (const py::object& argument : arguments) {
    include(argument);
    if (!is_sequence(argument)) continue;
    for (py::handle item : argument) include(item);
  }
  return widest;
}

py::object cast_tensor(py::handle value, DType dtype) {
  if (is_castable(value) && unwrap(value).dtype() != dtype) return wrap(cast(unwrap(value), dtype));
  return py::reinterpret_borrow<py::object>(value);
}

Precision to_precision(std::string_view name) {
  constexpr std::string_view kNames[] = {"low", "full", "widest", "unchanged"};
  const auto* found = std::ranges::find(kNames, name);
  PD_CHECK(found != std::end(kNames), "there is no precision '", name, "'.");
  return static_cast<Precision>(found - kNames);
}

Autocast make_autocast(DType low, std::string_view otherwise,
                       const std::map<std::string, std::string>& by_operator) {
  Autocast policy{low, to_precision(otherwise)};
  for (const auto& [name, precision] : by_operator)
    policy.by_operator[name] = to_precision(precision);
  return policy;
}

}  // namespace

void Autocast::apply(const std::string& name, std::span<py::object> arguments) const {
  const auto listed = by_operator.find(name);
  const Precision precision = listed == by_operator.end() ? otherwise : listed->second;
  // An in-place operator would write to the cast copy.
  if (precision == Precision::Unchanged || name.ends_with('_')) return;
  const std::optional<DType> dtype = precision == Precision::Low    ? low
                                     : precision == Precision::Full ? DType::Float32
                                                                    : widest_dtype(arguments);
  if (!dtype) return;
  for (py::object& argument : arguments) {
    if (!is_sequence(argument)) {
      argument = cast_tensor(argument, *dtype);
      continue;
    }
    py::list items;
    for (py::handle item : argument) items.append(cast_tensor(item, *dtype));
    argument = py::type::of(argument)(items);
  }
}

std::shared_ptr<Autocast>& active_autocast() {
  thread_local std::shared_ptr<Autocast> active;
  return active;
}

PD_BINDINGS(m) {
  using MaybePolicy = std::optional<std::shared_ptr<Autocast>>;
  py::class_<Autocast, std::shared_ptr<Autocast>>(m, "Autocast", "The precision of each operator.")
      .def(py::init(&make_autocast), "low"_a, "otherwise"_a, "by_operator"_a)
      .def_readonly("low", &Autocast::low);
  m.def("get_autocast",
        [] { return active_autocast() ? MaybePolicy(active_autocast()) : std::nullopt; });
  m.def(
      "set_autocast",
      [](const MaybePolicy& policy) { active_autocast() = policy.value_or(nullptr); }, "policy"_a);
}

}  // namespace pd::python
