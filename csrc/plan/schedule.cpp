#include "plan/schedule.h"

#include <ranges>
#include <unordered_map>

#include "autograd/engine.h"
#include "fused/kernels.h"

namespace pd::plan {
namespace {

// Whether the launch reads each element before it writes the one in its place.
bool can_work_in_place(Launch& launch) {
  if (const auto* arguments = kernels::batch_norm.arguments_of(launch)) {
    // The end of an epilogue reads its operands after the start has written the result.
    return std::ranges::none_of(std::get<Epilogue>(*arguments).operands,
                                [](const Tensor& x) { return x && x.ndim() == 2; });
  }
  return launch.is_of(&kernels::map) || launch.is_of(&kernels::map_chain) ||
         launch.is_of(&kernels::dropout);
}

}  // namespace

Tensor Slot::holding(const Tensor& like) const {
  Tensor x = like.alias();
  Elements& elements = x.impl()->elements;
  elements.storage = storage;
  if (start) elements.geometry.offset += start / size_of(elements.dtype);
  return x;
}

// A step with handles of its own, which each run points at its memory.
class Schedule::Instance {
 public:
  explicit Instance(const Entry& entry) : entry_(entry), launch_(entry.step.launch->clone()) {
    launch_->for_each_tensor([&](Tensor& x, bool) {
      x = x.alias();
      x.impl()->has_aliases = true;  // So that no `reshape` in a kernel rearranges it.
      const auto place = std::ranges::find(entry.places, x.storage().get(), &Place::stand_in);
      if (place != entry.places.end())
        handles_.push_back({&x.impl()->elements, place->slot, x.offset()});
    });
  }

  void run(std::vector<Slot>& slots) {
    if (!reuses_result(slots)) compute(slots);
    for (const Place& place : entry_.places) {
      if (place.is_last_use) slots[place.slot] = {};
    }
  }

 private:
  struct Handle {
    Elements* elements;
    int slot;
    int64_t offset;
  };
  // What a slot held.
  struct Stamp {
    int slot;
    std::weak_ptr<Storage> storage;
    int64_t start, writes;
  };

  bool reuses_result(std::vector<Slot>& slots) const {
    if (!result_ || result_->writes() != result_writes_) return false;
    for (const Stamp& stamp : stamps_) {
      const auto& [storage, start] = slots[stamp.slot];
      if (storage->writes() != stamp.writes || storage->is_shared_with_host() ||
          stamp.storage.lock() != storage || start != stamp.start) {
        return false;
      }
    }
    slots[entry_.places.back().slot] = {result_};
    return true;
  }

  std::shared_ptr<Storage> memory_for(const Place& place, const std::vector<Slot>& slots) const {
    const int64_t bytes = place.stand_in->bytes();
    if (entry_.donor >= 0) {
      const std::shared_ptr<Storage>& donor = slots[entry_.donor].storage;
      if (donor.use_count() == 1 && donor->bytes() == bytes && !donor->is_shared_with_host())
        return donor;
    }
    return std::make_shared<Storage>(bytes, place.stand_in->device());
  }

  void compute(std::vector<Slot>& slots) {
    stamps_.clear();
    for (const Place& place : entry_.places) {
      Slot& slot = slots[place.slot];
      if (place.is_first_use) {
        slot = {memory_for(place, slots)};
      } else if (entry_.is_steady) {
        stamps_.push_back({place.slot, slot.storage, slot.start, slot.storage->writes()});
      }
    }
    for (const auto& [elements, slot, offset] : handles_) {
      elements->storage = slots[slot].storage;
      elements->geometry.offset = offset + slots[slot].start / size_of(elements->dtype);
    }
    launch_->run();
    for (const Handle& handle : handles_) handle.elements->storage = nullptr;
    if (!entry_.is_steady) return;
    result_ = slots[entry_.places.back().slot].storage;
    result_writes_ = result_->writes();
  }

  const Entry& entry_;
  std::unique_ptr<Launch> launch_;
  std::vector<Handle> handles_;
  std::vector<Stamp> stamps_;
  std::shared_ptr<Storage> result_;
  int64_t result_writes_ = 0;
};

Schedule::~Schedule() = default;

Schedule::Schedule(Trace trace) {
  std::unordered_map<const Storage*, int> slots;
  for (const auto& stand_in : trace.imports) slots[stand_in.get()] = slot_count_++;
  for (Step& step : trace.steps) {
    std::vector<Place> places;
    step.launch->for_each_tensor([&](Tensor& x, bool) {
      const Storage* stand_in = x.storage().get();
      if (!stand_in->is_withheld() || std::ranges::count(places, stand_in, &Place::stand_in))
        return;
      const auto [at, is_new] = slots.try_emplace(stand_in, slot_count_);
      slot_count_ += is_new;
      places.push_back({stand_in, at->second, is_new});
    });
    entries_.push_back({std::move(step), std::move(places)});
  }

  std::vector<bool> is_needed(slot_count_);
  for (const auto& stand_in : trace.exports) {
    is_needed[exports_.emplace_back(slots.at(stand_in.get()))] = true;
  }
  for (Entry& entry : std::views::reverse(entries_)) {
    for (Place& place : entry.places) {
      place.is_last_use = !is_needed[place.slot];
      is_needed[place.slot] = true;
    }
    entry.is_steady = is_steady(entry, trace.imports.size());
    entry.donor = entry.is_steady ? -1 : find_donor(entry);
  }
  for (int slot = 0; slot < std::ssize(trace.imports); ++slot) {
    if (!is_needed[slot]) unused_imports_.push_back(slot);
  }
}

// Such as the scales of a batch norm in inference, which cost more to launch than to compute.
bool Schedule::is_steady(const Entry& entry, int imports) const {
  constexpr int64_t kLongest = 4096;
  Launch& launch = *entry.step.launch;
  bool fits = launch.is_of(&kernels::map) || launch.is_of(&kernels::map_chain);
  launch.for_each_tensor([&](Tensor& x, bool) {
    fits &= x.ndim() <= 1 && x.numel() <= kLongest && x.device().is_cpu();
  });
  if (!fits || entry.places.empty()) return false;
  const Place& result = entry.places.back();
  return result.is_first_use && !std::ranges::count(exports_, result.slot) &&
         std::all_of(entry.places.data(), &result,
                     [&](const Place& place) { return place.slot < imports; });
}

int Schedule::find_donor(const Entry& entry) {
  Launch& launch = *entry.step.launch;
  if (!can_work_in_place(launch)) return -1;
  Tensor result;
  launch.for_each_tensor([&](Tensor& x, bool is_written) {
    if (is_written) result = x;
  });
  for (const Place& place : entry.places) {
    bool fits = place.is_last_use && !place.is_first_use;
    launch.for_each_tensor([&](Tensor& x, bool) {
      fits &= x.storage().get() != place.stand_in ||
              (fills_storage(x) && x.dtype() == result.dtype() && have_same_order(x, result));
    });
    if (fits) return place.slot;
  }
  return -1;
}

std::vector<Slot> Schedule::run(std::vector<Slot> slots) const {
  slots.resize(slot_count_);
  for (int slot : unused_imports_) slots[slot] = {};
  Frame frame;
  if (idle_frames_.empty()) {
    frame = Frame(entries_.begin(), entries_.end());
  } else {
    frame = std::move(idle_frames_.back());
    idle_frames_.pop_back();
  }
  for (size_t i = 0; i < frame.size(); ++i) {
    if (check_interrupt) check_interrupt();
    try {
      frame[i].run(slots);
    } catch (const Error& error) {
      const std::string& caller = entries_[i].step.caller;
      if (current_call || caller.empty()) throw;
      throw Error(error.kind, caller + ": " + error.what());
    }
  }
  idle_frames_.push_back(std::move(frame));
  std::vector<Slot> exports;
  exports.reserve(exports_.size());
  for (int slot : exports_) exports.push_back(std::move(slots[slot]));
  return exports;
}

std::vector<std::string> Schedule::kernel_names() const {
  std::vector<std::string> names;
  for (const Entry& entry : entries_) names.emplace_back(entry.step.launch->name());
  return names;
}

}  // namespace pd::plan
