#include "plan/schedule.h"

#include <ranges>
#include <unordered_map>

#include "autograd/engine.h"
#include "fused/kernels.h"

namespace pd::plan {

Tensor Slot::holding(const Tensor& like) const {
  Tensor x = like.alias();
  Elements& elements = x.impl()->elements;
  elements.storage = storage;
  if (start) elements.geometry.offset += start / size_of(elements.dtype);
  return x;
}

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
    entry.donor = find_donor(entry);
  }
  for (int slot = 0; slot < std::ssize(trace.imports); ++slot) {
    if (!is_needed[slot]) unused_imports_.push_back(slot);
  }
}

int Schedule::find_donor(const Entry& entry) {
  // These read each element before they write the one in its place.
  Launch& launch = *entry.step.launch;
  if (!launch.is_of(&kernels::map) && !launch.is_of(&kernels::map_chain) &&
      !launch.is_of(&kernels::dropout)) {
    return -1;
  }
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
  for (const Entry& entry : entries_) {
    if (check_interrupt) check_interrupt();
    try {
      run(entry, slots);
    } catch (const Error& error) {
      if (current_call || entry.step.caller.empty()) throw;
      throw Error(error.kind, entry.step.caller + ": " + error.what());
    }
  }
  std::vector<Slot> exports;
  exports.reserve(exports_.size());
  for (int slot : exports_) exports.push_back(std::move(slots[slot]));
  return exports;
}

void Schedule::run(const Entry& entry, std::vector<Slot>& slots) {
  for (const Place& place : entry.places) {
    if (!place.is_first_use) continue;
    const int64_t bytes = place.stand_in->bytes();
    const std::shared_ptr<Storage>* donor = entry.donor < 0 ? nullptr : &slots[entry.donor].storage;
    const bool is_free = donor && donor->use_count() == 1 && (*donor)->bytes() == bytes &&
                         !(*donor)->is_shared_with_host();
    slots[place.slot] = {is_free ? *donor
                                 : std::make_shared<Storage>(bytes, place.stand_in->device())};
  }
  entry.step.launch->run([&](const Tensor& x) {
    const auto place = std::ranges::find(entry.places, x.storage().get(), &Place::stand_in);
    return place == entry.places.end() ? x : slots[place->slot].holding(x);
  });
  for (const Place& place : entry.places) {
    if (place.is_last_use) slots[place.slot] = {};
  }
}

std::vector<std::string> Schedule::kernel_names() const {
  std::vector<std::string> names;
  for (const Entry& entry : entries_) names.emplace_back(entry.step.launch->name());
  return names;
}

}  // namespace pd::plan
