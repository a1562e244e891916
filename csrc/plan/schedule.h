// The run loop of a trace. Memory is taken just before the step that first writes it, and given
// back after the last step that uses it.
#pragma once

#include "plan/trace.h"

namespace pd::plan {

// The memory that a stand-in stands for in one run.
struct Slot {
  std::shared_ptr<Storage> storage;
  int64_t start = 0;  // In bytes.

  // The tensor that lies here as `like` does on the stand-in.
  Tensor holding(const Tensor& like) const;
};

// Any number of threads may run one at a time.
class Schedule {
 public:
  explicit Schedule(Trace trace);
  ~Schedule();

  // Returns the exports. An import that the caller has let go of may be written over.
  std::vector<Slot> run(std::vector<Slot> imports) const;
  std::vector<std::string> kernel_names() const;

 private:
  struct Place {
    const Storage* stand_in;
    int slot;
    bool is_first_use = false, is_last_use = false;
  };
  struct Entry {
    Step step;
    std::vector<Place> places;
    int donor = -1;  // A slot whose memory the result may take over.
    bool is_steady =
        false;  // Whether to keep the result for as long as the operands are unchanged.
  };
  class Instance;
  using Frame = std::vector<Instance>;

  static int find_donor(const Entry& entry);
  bool is_steady(const Entry& entry, int imports) const;

  std::vector<Entry> entries_;
  std::vector<int> unused_imports_, exports_;
  int slot_count_ = 0;
  // A run takes one, so that a step allocates nothing but its results. The host's lock guards them.
  mutable std::vector<Frame> idle_frames_;
};

}  // namespace pd::plan
