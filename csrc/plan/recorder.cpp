#include "plan/recorder.h"

#include "core/random.h"
#include "ops/kernels.h"

namespace pd::plan {
namespace {

// A launch on constants up to this size runs at once, so that shapes and indices stay readable.
constexpr int64_t kLargestFolded = 4096;

std::shared_ptr<Storage> withheld_storage(int64_t bytes, Device device) {
  auto storage = std::make_shared<Storage>(bytes, device);
  storage->withhold();
  return storage;
}

Tensor as_bytes(const std::shared_ptr<Storage>& storage) {
  return {storage, {{storage->bytes()}, {1}}, DType::UInt8};
}

Tensor moved_to(const std::shared_ptr<Storage>& storage, const Tensor& x) {
  return {storage, x.geometry(), x.dtype()};
}

std::shared_ptr<Storage> snapshot(const std::shared_ptr<Storage>& storage) {
  struct Unrecorded {
    LaunchSink* sink = std::exchange(launch_sink, nullptr);
    ~Unrecorded() { launch_sink = sink; }
  } const unrecorded;
  auto copy = std::make_shared<Storage>(storage->bytes(), storage->device());
  kernels::copy(as_bytes(storage), as_bytes(copy));
  return copy;
}

}  // namespace

Recorder::Recorder() : outer_(std::exchange(launch_sink, static_cast<LaunchSink*>(this))) {}
Recorder::~Recorder() { launch_sink = outer_; }

Tensor Recorder::import_like(const Tensor& example) {
  const Extent extent = extent_of(example.geometry());
  const int64_t width = size_of(example.dtype());
  const auto storage = withheld_storage((extent.end - extent.begin) * width, example.device());
  import({storage, example.shape()});
  entries_.back()->import_width = width;
  return {storage,
          {example.shape(), example.strides(), example.offset() - extent.begin},
          example.dtype()};
}

void Recorder::import(const Survivor& survivor) {
  Entry& entry = add_entry(survivor.storage, survivor.shape);
  entry.is_import = true;
  trace_.imports.push_back(entry.stand_in);
}

bool Recorder::was_written(const Storage& placeholder) const {
  return by_placeholder_.at(&placeholder)->is_written;
}

int Recorder::export_storage(const Tensor& x) {
  return export_entry(x.storage()->is_withheld() ? entry_of(x) : withhold(x, true));
}

std::vector<std::pair<Recorder::Survivor, int>> Recorder::export_survivors() {
  std::vector<std::pair<Survivor, int>> survivors;
  for (const auto& entry : entries_) {
    if (auto storage = entry->placeholder.lock()) {
      survivors.push_back({{std::move(storage), entry->shape}, export_entry(*entry)});
    }
  }
  return survivors;
}

void Recorder::refuse(const char* reason) {
  refusal_ = reason;
  PD_FAIL(PreconditionNotMet, "a compiled call cannot do this, since it ", reason, ".");
}

void Recorder::check() const {
  PD_CHECK_AS(PreconditionNotMet, !refusal_, "a compiled call cannot do this, since it ", refusal_,
              ".");
}

Trace Recorder::finish() {
  check();
  return std::move(trace_);
}

bool Recorder::take(std::unique_ptr<Launch> launch) {
  const Generator* generator = launch->generator();
  if (generator && generator != &default_generator()) refuse("has a seed of its own");
  bool folds = !generator;
  launch->for_each_tensor([&](Tensor& x, bool) {
    folds &= !x.storage()->is_withheld() && x.numel() <= kLargestFolded;
  });
  if (folds) return false;

  launch->for_each_tensor([&](Tensor& x, bool is_written) {
    if (!is_written) x = for_reading(x);
  });
  const bool is_map = launch->is_of(&kernels::map);
  launch->for_each_tensor([&](Tensor& x, bool is_written) {
    if (is_written) x = for_writing(x, is_map && fills_storage(x));
  });
  trace_.steps.push_back({std::move(launch), current_call ? current_call : ""});
  return true;
}

Recorder::Entry& Recorder::add_entry(const std::shared_ptr<Storage>& placeholder,
                                     const Dims& shape) {
  entries_.emplace_back(
      new Entry{placeholder, withheld_storage(placeholder->bytes(), placeholder->device()), shape});
  return *(by_placeholder_[placeholder.get()] = entries_.back().get());
}

Recorder::Entry& Recorder::entry_of(const Tensor& x) {
  const auto found = by_placeholder_.find(x.storage().get());
  if (found == by_placeholder_.end()) refuse("uses a tensor of another recording");
  Entry& entry = *found->second;
  // An input may start anywhere in its storage, so wider elements could be misaligned.
  if (entry.import_width && size_of(x.dtype()) > entry.import_width) {
    refuse("views an input as a wider dtype");
  }
  return entry;
}

Recorder::Entry& Recorder::withhold(const Tensor& x, bool keeps_contents) {
  Storage& storage = *x.storage();
  if (storage.is_shared_with_host()) refuse("hands elements to the host");
  Entry& entry = add_entry(x.storage(), x.shape());
  if (keeps_contents) {
    trace_.steps.push_back(
        {kernels::copy.keep(as_bytes(snapshot(x.storage())), as_bytes(entry.stand_in))});
  }
  storage.withhold();
  return entry;
}

Tensor Recorder::for_reading(const Tensor& x) {
  return moved_to(x.storage()->is_withheld() ? entry_of(x).stand_in : snapshot(x.storage()), x);
}

Tensor Recorder::for_writing(const Tensor& x, bool replaces_all) {
  const Storage& storage = *x.storage();
  const bool is_new = !storage.is_withheld();
  Entry& entry = is_new ? withhold(x, storage.writes() > 0 && !replaces_all) : entry_of(x);
  // A new name for the new value lets the step that made the old one be fused with this one.
  if (replaces_all && !is_new && !entry.is_import) {
    entry.stand_in = withheld_storage(storage.bytes(), storage.device());
  }
  entry.is_written = true;
  return moved_to(entry.stand_in, x);
}

int Recorder::export_entry(const Entry& entry) {
  Trace::StandIns& exports = trace_.exports;
  const auto found = std::ranges::find(exports, entry.stand_in);
  if (found != exports.end()) return static_cast<int>(found - exports.begin());
  exports.push_back(entry.stand_in);
  return static_cast<int>(exports.size()) - 1;
}

}  // namespace pd::plan
