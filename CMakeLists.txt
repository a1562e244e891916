cmake_minimum_required(VERSION 3.21)
project(paddle_core LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Link-time optimisation would serialise the build, and gains nothing in the kernels.
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 3 CONFIG REQUIRED)
find_package(Threads REQUIRED)

include_directories(csrc)
# Integer tensors wrap around, as NumPy's do. The other two let loops with sqrt or ?: vectorise.
add_compile_options(-Wall -Wextra -Wno-psabi -Wno-missing-field-initializers
                    -fwrapv -fno-math-errno -fno-trapping-math)
if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  # Vectorised formulas join conditions with | and & on purpose, since || and && are branches.
  add_compile_options(-Wno-bitwise-conditional-parentheses -Wno-bitwise-instead-of-logical
                      -Wno-unknown-pragmas)
endif()

set(PADDLE_SANITIZE "" CACHE STRING "The sanitizers to build with, such as address,undefined")
if(PADDLE_SANITIZE)
  add_compile_options(-fsanitize=${PADDLE_SANITIZE} -fno-sanitize-recover=all -g1)
  add_link_options(-fsanitize=${PADDLE_SANITIZE})
endif()

file(GLOB native_sources CONFIGURE_DEPENDS
     csrc/core/*.cpp csrc/ops/*.cpp csrc/autograd/*.cpp csrc/fused/*.cpp csrc/plan/*.cpp
     csrc/backend/cpu/*.cpp)
file(GLOB binding_sources CONFIGURE_DEPENDS csrc/python/*.cpp)
file(GLOB simd_sources CONFIGURE_DEPENDS csrc/backend/cpu/simd/*.cpp)
file(GLOB cuda_sources CONFIGURE_DEPENDS csrc/backend/cuda/*.cpp)

pybind11_add_module(_C ${native_sources})
target_link_libraries(_C PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_source_files_properties(csrc/backend/cpu/buffer.cpp csrc/backend/cpu/convert.cpp
                            csrc/backend/cpu/creation.cpp csrc/backend/cpu/order.cpp
                            csrc/core/mersenne.cpp PROPERTIES COMPILE_OPTIONS -O3)

# The inner loops are compiled once for each instruction set, and chosen at run time.
function(add_instruction_set name)
  add_library(simd_${name} OBJECT ${simd_sources})
  target_compile_definitions(simd_${name} PRIVATE PD_ISA=${name})
  target_compile_options(simd_${name} PRIVATE $<$<CONFIG:Release>:-O3> -fopenmp-simd -ffp-contract=fast ${ARGN})
  target_link_libraries(_C PRIVATE simd_${name})
endfunction()

add_instruction_set(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_instruction_set(avx2 -mavx2 -mfma -mf16c)
  add_instruction_set(avx512 -mavx512f -mavx512dq -mavx512bw -mavx512vl -mfma -mf16c
                      -mprefer-vector-width=512)
endif()

# The GPU's kernels travel as text, which NVRTC compiles on first use. No CUDA toolkit is needed.
file(GLOB_RECURSE device_texts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/csrc
     csrc/backend/cuda/device/* csrc/ops/*_math.h csrc/fused/*_math.h)
list(APPEND device_texts core/small_float.h ops/formula.h ops/functor.h ops/functors.def ops/modes.h
     fused/cell.h fused/tap.h fused/update_rule.h fused/window.h)
foreach(name IN LISTS device_texts)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS csrc/${name})
  file(READ csrc/${name} text)
  string(REPLACE "backend/cuda/device/std/" "" name ${name})
  string(APPEND embedded "{\"${name}\", R\"text(${text})text\"},\n")
endforeach()
file(CONFIGURE OUTPUT generated/device_texts.inc CONTENT "@embedded@" @ONLY)

# For many small files that are not hot, and whose headers would take most of the time to compile.
function(add_in_batches name)
  add_library(${name} OBJECT ${ARGN})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 10)
  target_compile_options(${name} PRIVATE -O1)
  target_link_libraries(_C PRIVATE ${name})
endfunction()

add_in_batches(cuda ${cuda_sources})
target_include_directories(cuda PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
add_in_batches(bindings ${binding_sources})
target_link_libraries(bindings PRIVATE pybind11::module)
# These fill CPython's slots, whose names they share.
set_source_files_properties(csrc/python/call.cpp csrc/python/tensor_type.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

install(TARGETS _C DESTINATION paddle)
