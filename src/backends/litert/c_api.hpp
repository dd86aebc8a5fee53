#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

// The part of LiteRT's C interface that the backend uses. Its makers' package has the library but
// no headers, so the binary interface of the version in wheels.txt is declared here.

namespace vidette::litert {

inline constexpr const char* kVersion = "2.2.0";

using Status = int;  ///< 0 is success.
using Handle = void*;

inline constexpr int kCpu = 1;
inline constexpr int kGpu = 2;
inline constexpr int kNpu = 4;
inline constexpr std::uintptr_t kHostAlignment = 64;

struct Extents {
  unsigned rank : 7;
  unsigned hasStrides : 1;
  std::array<std::int32_t, 8> extents;
  std::array<std::uint32_t, 8> strides;
};

struct TensorType {
  int element;
  Extents layout;
};

inline constexpr int kCompilerPluginFolder = 0;
inline constexpr int kDispatchFolder = 1;
inline constexpr int kRuntimeFolder = 22;
inline constexpr int kAccelerators = 24;
inline constexpr int kLogLevel = 25;
inline constexpr int kInteger = 2;
inline constexpr int kText = 8;

struct Setting {
  int tag;
  alignas(8) int kind;
  union {
    std::int64_t integer;
    const char* text;
  };
};

static_assert(sizeof(TensorType) == 72 && sizeof(Setting) == 24);

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
Status LiteRtCreateEnvironment(int count, const Setting* settings, Handle* environment);
void LiteRtDestroyEnvironment(Handle environment);

Status LiteRtCreateModelFromFile(Handle environment, const char* path, Handle* model);
void LiteRtDestroyModel(Handle model);
Status LiteRtGetModelSignature(Handle model, std::size_t index, Handle* signature);
Status LiteRtGetNumSignatureInputs(Handle signature, std::size_t* count);
Status LiteRtGetNumSignatureOutputs(Handle signature, std::size_t* count);
Status LiteRtGetSignatureInputTensorByIndex(Handle signature, std::size_t index, Handle* tensor);
Status LiteRtGetSignatureOutputTensorByIndex(Handle signature, std::size_t index, Handle* tensor);
Status LiteRtGetTensorName(Handle tensor, const char** name);
Status LiteRtGetRankedTensorType(Handle tensor, TensorType* type);

Status LiteRtCreateOptions(Handle* options);
void LiteRtDestroyOptions(Handle options);
Status LiteRtSetOptionsHardwareAccelerators(Handle options, int accelerators);
Status LiteRtCreateOpaqueOptions(const char* group, void* toml, void (*release)(void*),
                                 Handle* made);
Status LiteRtAddOpaqueOptions(Handle options, Handle group);

Status LiteRtCreateCompiledModel(Handle environment, Handle model, Handle options, Handle* made);
void LiteRtDestroyCompiledModel(Handle compiled);
Status LiteRtCompiledModelResizeInputTensor(Handle compiled, std::size_t signature,
                                            std::size_t input, const int* extents,
                                            std::size_t rank);
Status LiteRtGetCompiledModelOutputTensorLayouts(Handle compiled, std::size_t signature,
                                                 std::size_t count, Extents* layouts,
                                                 bool allocate);
Status LiteRtRunCompiledModel(Handle compiled, std::size_t signature, std::size_t inputCount,
                              Handle* inputs, std::size_t outputCount, Handle* outputs);

Status LiteRtCreateTensorBufferFromHostMemory(const TensorType* type, void* memory,
                                              std::size_t size, void (*release)(void*),
                                              Handle* buffer);
void LiteRtDestroyTensorBuffer(Handle buffer);
}
// NOLINTEND(readability-identifier-naming)

}  // namespace vidette::litert
