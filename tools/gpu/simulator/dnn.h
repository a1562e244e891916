// What the two APIs of cuDNN share.
#pragma once

#include <cudnn.h>

#include "library.h"

namespace sim::dnn {

inline constexpr auto kBad = CUDNN_STATUS_BAD_PARAM;
inline constexpr auto kUnsupported = CUDNN_STATUS_NOT_SUPPORTED;

struct Handle {
  Context* context;
  CUstream stream;
};

using Handles = Registry<Handle, kBad>;

template <class Body>
cudnnStatus_t call(const char* function, Body body) {
  return api(function, CUDNN_STATUS_EXECUTION_FAILED, body);
}

inline Element element_of(cudnnDataType_t type) {
  switch (type) {
    case CUDNN_DATA_HALF:
      return Element::kHalf;
    case CUDNN_DATA_BFLOAT16:
      return Element::kBFloat;
    case CUDNN_DATA_FLOAT:
      return Element::kFloat;
    case CUDNN_DATA_DOUBLE:
      return Element::kDouble;
    default:
      throw Error<cudnnStatus_t>{kUnsupported, "this data type is not simulated"};
  }
}

}  // namespace sim::dnn
