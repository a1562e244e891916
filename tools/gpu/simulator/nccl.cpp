// NCCL: ranks leave each other messages as files in the temporary folder. Every call is complete
// on return, which keeps the order of its stream.

// NCCL only mentions the narrow types, whose headers need a further wheel. These are their guards.
#define __CUDA_FP16_H__
#define __CUDA_BF16_H__
#define __CUDA_FP8_H__
#include <cuda.h>
#include <nccl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <functional>
#include <random>
#include <thread>
#include <utility>
#include <vector>

#include "api.h"
#include "narrow.h"

struct ncclComm {
  std::string prefix;
  int size, rank;
  CUcontext context;
  std::vector<int> sent, received;  // How many messages, by peer.
};

namespace sim {
namespace {

namespace fs = std::filesystem;
using Bytes = std::vector<char>;

constexpr auto kPatience = std::chrono::minutes(5);

thread_local int group_depth = 0;
thread_local std::vector<std::function<void()>> postponed;

// Unlike `api`, this holds no lock, since it waits for other processes and calls the driver.
template <class Body>
ncclResult_t call(const char* function, Body body) {
  enter(function).unlock();
  try {
    body();
    return ncclSuccess;
  } catch (const Error<ncclResult_t>& error) {
    report(function, error.reason);
    return error.status;
  }
}

void check(CUresult status) { require(status == CUDA_SUCCESS, ncclUnhandledCudaError); }

// A stream of a communicator's device, whose context is current for as long as this lives.
class Queue {
 public:
  Queue(ncclComm_t comm, CUstream stream) : stream_(stream) {
    require(comm != nullptr, ncclInvalidArgument, "the communicator is null");
    check(cuCtxGetCurrent(&outer_));
    check(cuCtxSetCurrent(comm->context));
  }
  ~Queue() { cuCtxSetCurrent(outer_); }

  Bytes read(const void* address, size_t size) const {
    Bytes bytes(size);
    check(cuMemcpyDtoHAsync(bytes.data(), CUdeviceptr(address), size, stream_));
    check(cuStreamSynchronize(stream_));
    return bytes;
  }

  void write(void* address, const Bytes& bytes) const {
    check(cuMemcpyHtoDAsync(CUdeviceptr(address), bytes.data(), bytes.size(), stream_));
    check(cuStreamSynchronize(stream_));
  }

 private:
  CUstream stream_;
  CUcontext outer_ = nullptr;
};

std::string path_of(ncclComm_t comm, int from, int to, int number) {
  return comm->prefix + '-' + std::to_string(from) + '-' + std::to_string(to) + '-' +
         std::to_string(number);
}

void check_rank(ncclComm_t comm, int rank) {
  require(0 <= rank && rank < comm->size, ncclInvalidArgument, "there is no such rank");
}

void post(ncclComm_t comm, int peer, const Bytes& bytes) {
  check_rank(comm, peer);
  const std::string path = path_of(comm, comm->rank, peer, comm->sent[peer]++);
  const bool is_written = std::ofstream(path + ".partial", std::ios::binary)
                              .write(bytes.data(), bytes.size())
                              .flush()
                              .good();
  require(is_written && std::rename((path + ".partial").c_str(), path.c_str()) == 0,
          ncclSystemError, "a message cannot be written");
}

Bytes collect(ncclComm_t comm, int peer, size_t size) {
  check_rank(comm, peer);
  const std::string path = path_of(comm, peer, comm->rank, comm->received[peer]++);
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  while (!fs::exists(path)) {
    require(std::chrono::steady_clock::now() < deadline, ncclRemoteError,
            "a rank has not made the matching call");
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  Bytes bytes(fs::file_size(path));
  std::ifstream(path, std::ios::binary).read(bytes.data(), bytes.size());
  fs::remove(path);
  require(bytes.size() == size, ncclInvalidUsage, "the ranks disagree on a size");
  return bytes;
}

// How the elements of a type are stored, and the type that they are computed in.
template <class T>
struct Plain {
  using Stored = T;
  static T widen(T value) { return value; }
  static T narrow(T value) { return value; }
};

template <class Format>
struct Narrow : Format {
  using Stored = uint16_t;
};

template <class Visitor>
auto with_format(ncclDataType_t type, Visitor visit) {
  switch (type) {
    case ncclInt8:
      return visit(Plain<int8_t>());
    case ncclUint8:
      return visit(Plain<uint8_t>());
    case ncclInt32:
      return visit(Plain<int32_t>());
    case ncclInt64:
      return visit(Plain<int64_t>());
    case ncclFloat16:
      return visit(Narrow<Half>());
    case ncclBfloat16:
      return visit(Narrow<BFloat>());
    case ncclFloat32:
      return visit(Plain<float>());
    case ncclFloat64:
      return visit(Plain<double>());
    default:
      throw Error<ncclResult_t>{ncclInvalidArgument, "the data type is not simulated"};
  }
}

size_t bytes_of(size_t count, ncclDataType_t type) {
  return count * with_format(type, []<class F>(F) { return sizeof(typename F::Stored); });
}

template <class T>
T joined(ncclRedOp_t op, T a, T b) {
  if (op == ncclMax) return std::max(a, b);
  if (op == ncclMin) return std::min(a, b);
  return op == ncclProd ? a * b : a + b;
}

Bytes reduced(const std::vector<Bytes>& terms, ncclDataType_t type, ncclRedOp_t op) {
  require(op < ncclNumOps, ncclInvalidArgument, "there is no such reduction");
  Bytes result(terms[0].size());
  with_format(type, [&]<class F>(F) {
    typename F::Stored element;
    for (size_t at = 0; at < result.size(); at += sizeof element) {
      const auto term = [&](size_t rank) {
        std::memcpy(&element, &terms[rank][at], sizeof element);
        return F::widen(element);
      };
      auto total = term(0);
      for (size_t rank = 1; rank < terms.size(); ++rank) total = joined(op, total, term(rank));
      element = F::narrow(op == ncclAvg ? total / int(terms.size()) : total);
      std::memcpy(&result[at], &element, sizeof element);
    }
  });
  return result;
}

constexpr int kEveryRank = -1;

void reduce(const void* source, void* target, size_t count, ncclDataType_t type, ncclRedOp_t op,
            int root, ncclComm_t comm, CUstream stream) {
  const Queue queue(comm, stream);
  const Bytes own = queue.read(source, bytes_of(count, type));
  const auto keeps_result = [&](int rank) { return root == kEveryRank || root == rank; };
  for (int peer = 0; peer < comm->size; ++peer) {
    if (keeps_result(peer)) post(comm, peer, own);
  }
  if (!keeps_result(comm->rank)) return;
  std::vector<Bytes> terms;
  for (int peer = 0; peer < comm->size; ++peer) terms.push_back(collect(comm, peer, own.size()));
  queue.write(target, reduced(terms, type, op));
}

}  // namespace
}  // namespace sim

using namespace sim;

ncclResult_t ncclGetVersion(int* version) {
  return call(__func__, [&] { *version = NCCL_VERSION_CODE; });
}

const char* ncclGetErrorString(ncclResult_t status) {
  return status == ncclSuccess ? "no error" : "the simulator has refused the call";
}

ncclResult_t ncclGetUniqueId(ncclUniqueId* id) {
  return call(__func__, [&] {
    *id = {};
    std::snprintf(id->internal, sizeof id->internal, "nccl-%d-%u", getpid(),
                  std::random_device()());
  });
}

ncclResult_t ncclCommInitRank(ncclComm_t* result, int size, ncclUniqueId id, int rank) {
  return call(__func__, [&] {
    require(0 <= rank && rank < size, ncclInvalidArgument, "there is no such rank");
    require(std::strncmp(id.internal, "nccl-", 5) == 0, ncclInvalidArgument, "the id is not one");
    CUcontext context = nullptr;
    check(cuCtxGetCurrent(&context));
    require(context != nullptr, ncclInvalidUsage, "no device is current");
    const std::vector<int> none(size);
    *result =
        new ncclComm{fs::temp_directory_path() / id.internal, size, rank, context, none, none};
  });
}

ncclResult_t ncclAllReduce(const void* source, void* target, size_t count, ncclDataType_t type,
                           ncclRedOp_t op, ncclComm_t comm, cudaStream_t stream) {
  return call(__func__, [&] { reduce(source, target, count, type, op, kEveryRank, comm, stream); });
}

ncclResult_t ncclReduce(const void* source, void* target, size_t count, ncclDataType_t type,
                        ncclRedOp_t op, int root, ncclComm_t comm, cudaStream_t stream) {
  return call(__func__, [&] {
    check_rank(comm, root);
    reduce(source, target, count, type, op, root, comm, stream);
  });
}

ncclResult_t ncclBroadcast(const void* source, void* target, size_t count, ncclDataType_t type,
                           int root, ncclComm_t comm, cudaStream_t stream) {
  return call(__func__, [&] {
    const Queue queue(comm, stream);
    const size_t size = bytes_of(count, type);
    for (int peer = 0; peer < comm->size && comm->rank == root; ++peer)
      post(comm, peer, queue.read(source, size));
    queue.write(target, collect(comm, root, size));
  });
}

ncclResult_t ncclSend(const void* source, size_t count, ncclDataType_t type, int peer,
                      ncclComm_t comm, cudaStream_t stream) {
  return call(__func__,
              [&] { post(comm, peer, Queue(comm, stream).read(source, bytes_of(count, type))); });
}

ncclResult_t ncclRecv(void* target, size_t count, ncclDataType_t type, int peer, ncclComm_t comm,
                      cudaStream_t stream) {
  const auto receive = [=] {
    Queue(comm, stream).write(target, collect(comm, peer, bytes_of(count, type)));
  };
  return call(__func__, [&] { group_depth ? postponed.push_back(receive) : receive(); });
}

ncclResult_t ncclGroupStart() {
  return call(__func__, [] { ++group_depth; });
}

ncclResult_t ncclGroupEnd() {
  return call(__func__, [] {
    require(group_depth > 0, ncclInvalidUsage, "no group is open");
    if (--group_depth > 0) return;
    for (const auto& receive : std::exchange(postponed, {})) receive();
  });
}
