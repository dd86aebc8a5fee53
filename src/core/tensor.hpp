#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/memory_kind.hpp"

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

std::string_view nameOf(DataType type);

/// real value = (stored value - zeroPoint) * scale
struct Quantization {
  float scale = 1;
  float zeroPoint = 0;

  bool operator==(const Quantization&) const = default;
};

using Shape = std::vector<std::int64_t>;
inline constexpr std::int64_t kDynamic = -1;

struct TensorInfo {
  std::string name;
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

/// Dense, row-major values in memory that someone else owns.
struct Tensor {
  TensorInfo info;
  void* data = nullptr;
  MemoryKind memory = MemoryKind::Host;

  std::size_t extent(std::size_t axis) const { return static_cast<std::size_t>(info.shape[axis]); }
  /// One entry along the first axis, which keeps an extent of 1.
  Tensor batchItem(std::size_t index) const;
};

/// The tensor's real values: its own memory if that holds plain floats, else `scratch`.
std::span<const float> realValues(const Tensor& tensor, std::vector<float>& scratch);

/// Stores real values into a tensor, repeating them until it is full.
void fillWith(const Tensor& tensor, std::span<const float> pattern);

/// Such as "images float32[?,3,640,640]".
std::string describe(const TensorInfo& info);

}  // namespace vidette
