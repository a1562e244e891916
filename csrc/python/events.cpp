#include "core/events.h"

#include "python/bindings.h"

namespace pd::python {

PD_BINDINGS(m) {
  py::class_<Span>(m, "Span", "An event for the profiler, if that is on.")
      .def(py::init([](const std::string& name, const std::string& kind) {
             return new Span(name, kind.c_str());
           }),
           "name"_a, "kind"_a)
      .def("end", &Span::end);
  m.def("is_profiling", [] { return is_profiling.load(); });
  m.def("set_profiling", [](bool on) { is_profiling = on; }, "on"_a);
  m.def("take_events", [] {
    using Row = std::tuple<std::string, std::string, int64_t, int64_t, int64_t, int64_t, int64_t,
                           std::vector<Dims>>;
    std::vector<Row> rows;
    for (Event& e : take_events()) {
      rows.emplace_back(e.name, e.kind, e.thread, e.start, e.end, e.allocated_before,
                        e.allocated_after, e.shapes);
    }
    return rows;
  });
}

}  // namespace pd::python
