#pragma once

#include <cstdint>
#include <mutex>
#include <string>

#include "core/mersenne.h"

namespace pd {

// Names one stream of the counter-based generator: the same key always gives the same numbers.
struct PhiloxKey {
  uint64_t seed;
  uint64_t stream;
};

// Two streams from one seed. The Mersenne Twister reproduces upstream's numbers on the CPU, so a
// seeded model starts from the same weights; Philox serves what must be parallel.
class Generator {
 public:
  explicit Generator(uint64_t seed) { reseed(seed); }

  void reseed(uint64_t seed);
  uint64_t seed() const { return seed_; }
  PhiloxKey next_philox_key();

  // Lends the engine to `draw`, one thread at a time.
  template <class Draw>
  void with_engine(Draw&& draw) {
    const std::lock_guard lock(mutex_);
    draw(engine_);
  }

  std::string state();
  void set_state(const std::string& state);

 private:
  friend Generator& default_generator();

  std::mutex mutex_;
  Mersenne engine_;
  uint64_t seed_ = 0;
  uint64_t philox_streams_ = 0;
};

Generator& default_generator();

}  // namespace pd
