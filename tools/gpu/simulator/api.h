// What every exported function shares: the lock, the call counts, and errors as status codes.
#pragma once

#include <cuda.h>

#include <cstdio>
#include <mutex>
#include <string>

namespace sim {

template <class Status>
struct Error {
  Status status;
  std::string reason;  // Printed, unless it is empty: a correct program meets some errors too.
};

template <class Status>
void require(bool condition, Status status, const char* reason = "") {
  if (!condition) throw Error<Status>{status, reason};
}

// Takes the one lock and counts the call.
std::unique_lock<std::mutex> enter(const char* function);

void report(const char* function, const std::string& reason);

// Whether GPU_SIMULATOR_REFUSE asks the libraries to offer no algorithm.
bool refusing();

// Runs the body of an exported function. A library reports the driver's errors as `driver_failure`.
template <class Status, class Body>
Status api(const char* function, Status driver_failure, Body body) {
  const auto lock = enter(function);
  try {
    try {
      body();
      return Status{};
    } catch (const Error<Status>& error) {
      report(function, error.reason);
      return error.status;
    }
  } catch (const Error<CUresult>& error) {
    report(function, error.reason);
    return driver_failure;
  }
}

}  // namespace sim
