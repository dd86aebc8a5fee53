#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "vidette/export.h"

namespace vidette {

enum class DataType : std::uint8_t {
  Int8,
  Uint8,
  Int16,
  Uint16,
  Int32,
  Uint32,
  Int64,
  Uint64,
  Float16,
  Float32,
  Bool,
};

constexpr std::size_t sizeOf(DataType type) {
  switch (type) {
    case DataType::Int8:
    case DataType::Uint8:
    case DataType::Bool:
      return 1;
    case DataType::Int16:
    case DataType::Uint16:
    case DataType::Float16:
      return 2;
    case DataType::Int32:
    case DataType::Uint32:
    case DataType::Float32:
      return 4;
    case DataType::Int64:
    case DataType::Uint64:
      return 8;
  }
  return 0;
}

/// real value = (stored value - zeroPoint) * scale
struct Quantization {
  float scale = 1;
  float zeroPoint = 0;

  bool operator==(const Quantization&) const = default;
};

using Shape = std::vector<std::int64_t>;
inline constexpr std::int64_t kDynamic = -1;

struct TensorInfo {
  std::string name{};
  DataType type = DataType::Float32;
  Shape shape{};
  Quantization quantization{};

  std::size_t elementCount() const {
    std::size_t count = 1;
    for (const std::int64_t extent : shape) count *= static_cast<std::size_t>(extent);
    return count;
  }
  std::size_t byteCount() const { return elementCount() * sizeOf(type); }
};

/// Bytes on a GPU. They stay valid after the model that made them is gone. Any thread may use them.
class DeviceMemory {
 public:
  virtual ~DeviceMemory() = default;

  /// Such as "webgpu:0" or "cuda:1".
  virtual std::string device() const = 0;
  /// A WGPUBuffer or a CUDA pointer. The bytes start offset() into it.
  virtual void* handle() const = 0;
  virtual std::size_t offset() const { return 0; }
  /// The first call copies them to the host. That copy lasts as long as this does.
  virtual std::span<const std::byte> read() const = 0;
};

/// Dense, row-major values, with their memory.
struct OwnedTensor {
  TensorInfo info{};
  std::vector<std::byte> bytes{};
  /// Set in place of `bytes`, and only where device tensors are asked for.
  std::shared_ptr<const DeviceMemory> memory{};
};

/// Converts, and quantises, real values to the type in `info`. Throws if their count is wrong.
VIDETTE_API OwnedTensor makeTensor(TensorInfo info, std::span<const float> values);
/// The real values, dequantised.
VIDETTE_API std::vector<float> toFloats(const OwnedTensor& tensor);
/// A copy whose values are in `bytes`.
VIDETTE_API OwnedTensor toHost(const OwnedTensor& tensor);

}  // namespace vidette
