#include "core/random.h"

#include <pthread.h>

#include <sstream>

#include "core/error.h"

namespace pd {

void Generator::reseed(uint64_t seed) {
  const std::lock_guard lock(mutex_);
  std::seed_seq sequence{seed};
  engine_.seed(sequence);
  seed_ = seed;
  philox_streams_ = 0;
}

PhiloxKey Generator::next_philox_key() {
  const std::lock_guard lock(mutex_);
  return {seed_, philox_streams_++};
}

std::string Generator::state() {
  const std::lock_guard lock(mutex_);
  std::ostringstream text;
  text << seed_ << ' ' << philox_streams_ << ' ' << engine_;
  return text.str();
}

void Generator::set_state(const std::string& state) {
  uint64_t seed, philox_streams;
  Mersenne engine;
  std::istringstream text(state);
  PD_CHECK(text >> seed >> philox_streams >> engine, "this is not a saved generator state.");
  const std::lock_guard lock(mutex_);
  engine_ = engine;
  seed_ = seed;
  philox_streams_ = philox_streams;
}

Generator& default_generator() {
  static Generator* const generator = [] {
    const auto unlock = [] { default_generator().mutex_.unlock(); };
    auto* made = new Generator(std::random_device()());
    pthread_atfork([] { default_generator().mutex_.lock(); }, unlock, unlock);
    return made;
  }();
  return *generator;
}

}  // namespace pd
