// Learns which kernels some code launches, by running it on placeholders: tensors whose storage is
// withheld. Nothing is computed but small constants, so a recording has no effect, and code that
// reads an element it cannot have is found out at once.
#pragma once

#include <unordered_map>

#include "plan/trace.h"

namespace pd::plan {

// Takes the launches of this thread for as long as it lives.
class Recorder final : LaunchSink {
 public:
  // A placeholder's storage, and the shape of a tensor on it.
  struct Survivor {
    std::shared_ptr<Storage> storage;
    Dims shape;
  };

  Recorder();
  Recorder(const Recorder&) = delete;
  ~Recorder();

  // Imports are numbered in the order of these calls.
  Tensor import_like(const Tensor& example);
  void import(const Survivor& survivor);
  bool was_written(const Storage& placeholder) const;

  // Returns the number of the export that holds the storage of `x`.
  int export_storage(const Tensor& x);
  // Exports every placeholder that something still refers to. Returns each with its number.
  std::vector<std::pair<Survivor, int>> export_survivors();

  [[noreturn]] void refuse(const char* reason) override;
  // Raises again if a refusal was caught on its way out.
  void check() const;
  Trace finish();

 private:
  struct Entry {
    // Weak, so that operators see the use counts that they would without a recording.
    std::weak_ptr<Storage> placeholder;
    std::shared_ptr<Storage> stand_in;
    Dims shape;
    int64_t import_width = 0;  // For an import, the size of the elements that it was made for.
    bool is_import = false;
    bool is_written = false;
  };

  bool take(std::unique_ptr<Launch> launch) override;
  Entry& add_entry(const std::shared_ptr<Storage>& placeholder, const Dims& shape);
  Entry& entry_of(const Tensor& x);
  Entry& withhold(const Tensor& x, bool keeps_contents);
  Tensor for_reading(const Tensor& x);
  Tensor for_writing(const Tensor& x, bool replaces_all);
  int export_entry(const Entry& entry);

  LaunchSink* outer_;
  std::vector<std::unique_ptr<Entry>> entries_;
  std::unordered_map<const Storage*, Entry*> by_placeholder_;
  Trace trace_;
  const char* refusal_ = nullptr;
};

}  // namespace pd::plan
