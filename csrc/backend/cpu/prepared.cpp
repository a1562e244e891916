#include "backend/cpu/prepared.h"

#include <atomic>
#include <mutex>

#include "core/system.h"

namespace pd::cpu {
namespace {

// Below this, finding the form costs about as much as making it.
constexpr int64_t kSmallestWeight = 256;
// Enough for both passes over three matrices that are cut from one tensor.
constexpr size_t kFormsPerStorage = 6;

std::atomic<int64_t> kept_bytes = 0;

// Only ever tried: a thread that finds it taken, as a forked child may for good, goes without.
std::mutex mutex;

struct Entry {
  Dims key;
  std::shared_ptr<const void> form;  // Null after the first sighting.
  int64_t bytes = 0;
};

struct Forms {
  explicit Forms(int64_t writes) : writes(writes) {}
  ~Forms() {
    for (const Entry& entry : entries) kept_bytes -= entry.bytes;
  }

  const int64_t writes;
  std::vector<Entry> entries;
};

bool has_room_for(int64_t bytes) {
  static const int64_t limit = std::min<size_t>(usable_memory() / 16, size_t{2} << 30);
  return kept_bytes + bytes <= limit;
}

}  // namespace

std::shared_ptr<const void> find_prepared(const Tensor& weight, Form form, const Dims& details,
                                          int64_t bytes,
                                          FunctionRef<std::shared_ptr<const void>()> prepare) {
  Storage& storage = *weight.storage();
  if (weight.numel() < kSmallestWeight || storage.is_shared_with_host()) return nullptr;
  std::unique_lock lock(mutex, std::try_to_lock);
  if (!lock) return nullptr;

  auto forms = std::static_pointer_cast<Forms>(storage.derived);
  if (!forms || forms->writes != storage.writes()) {
    storage.derived = forms = std::make_shared<Forms>(storage.writes());
  }
  const Dims kind{static_cast<int64_t>(form), static_cast<int64_t>(weight.dtype()),
                  weight.offset()};
  const Dims key = join(join(kind, details), join(weight.shape(), weight.strides()));
  const size_t at = std::ranges::find(forms->entries, key, &Entry::key) - forms->entries.begin();
  if (at == forms->entries.size()) {
    if (at == kFormsPerStorage) return nullptr;
    forms->entries.push_back({key});
    if (!storage.is_lasting) return nullptr;
  }
  if (forms->entries[at].form || !has_room_for(bytes)) return forms->entries[at].form;

  lock.unlock();
  std::shared_ptr<const void> made = prepare();
  if (lock.try_lock() && !forms->entries[at].form) {
    forms->entries[at] = {key, made, bytes};
    kept_bytes += bytes;
  }
  return made;
}

}  // namespace pd::cpu
