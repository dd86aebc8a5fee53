#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vidette/tensor.hpp"

namespace vidette {

std::string_view nameOf(DataType type);
/// In any case.
std::optional<DataType> typeNamed(std::string_view name);

/// Dense, row-major values, in host memory that someone else owns or on a device.
struct Tensor {
  TensorInfo info;
  void* data = nullptr;  ///< Null on a device.
  std::shared_ptr<const DeviceMemory> memory{};

  /// Its bytes on the host, to which they are copied if need be.
  const std::byte* bytes() const;
  std::size_t extent(std::size_t axis) const { return static_cast<std::size_t>(info.shape[axis]); }
  /// One entry along the first axis, which keeps an extent of 1.
  Tensor batchItem(std::size_t index) const;
};

/// Throws if its bytes do not match its shape. The view must not be written to.
Tensor viewOf(const OwnedTensor& tensor);

/// On the host.
OwnedTensor copyOf(const Tensor& tensor);
/// The same, but a tensor on a device stays there.
OwnedTensor keptWhereItIs(const Tensor& tensor);

/// The tensor's real values: its own memory if that holds plain floats, else `scratch`.
std::span<const float> realValues(const Tensor& tensor, std::vector<float>& scratch);

/// Stores real values into a tensor, repeating them until it is full.
void fillWith(const Tensor& tensor, std::span<const float> pattern);

/// Such as "images float32[?,3,640,640]".
std::string describe(const TensorInfo& info);

}  // namespace vidette
