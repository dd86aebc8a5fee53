#include "core/tensor.hpp"

#include <hwy/base.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

#include "core/device_views.hpp"
#include "util/fail.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

/// Calls `visit` with the tensor's data as a pointer to its element type.
template <typename Visit>
void withElements(const Tensor& tensor, const Visit& visit) {
  void* data = const_cast<std::byte*>(tensor.bytes());
  switch (tensor.info.type) {
    case DataType::Int8:
      return visit(static_cast<std::int8_t*>(data));
    case DataType::Uint8:
    case DataType::Bool:
      return visit(static_cast<std::uint8_t*>(data));
    case DataType::Int16:
      return visit(static_cast<std::int16_t*>(data));
    case DataType::Uint16:
      return visit(static_cast<std::uint16_t*>(data));
    case DataType::Int32:
      return visit(static_cast<std::int32_t*>(data));
    case DataType::Uint32:
      return visit(static_cast<std::uint32_t*>(data));
    case DataType::Int64:
      return visit(static_cast<std::int64_t*>(data));
    case DataType::Uint64:
      return visit(static_cast<std::uint64_t*>(data));
    case DataType::Float16:
      return visit(static_cast<hwy::float16_t*>(data));
    case DataType::Float32:
      return visit(static_cast<float*>(data));
  }
}

/// The count of elements without overflow, and NaN for a shape that is not concrete.
double countOf(const TensorInfo& info) {
  double count = 1;
  for (const std::int64_t extent : info.shape)
    count *= extent < 0 ? NAN : static_cast<double>(extent);
  return count;
}

template <typename T>
T stored(float value) {
  if constexpr (std::is_integral_v<T>) {
    const float whole = std::nearbyint(value);
    if (whole >= static_cast<float>(std::numeric_limits<T>::max())) {
      return std::numeric_limits<T>::max();
    }
    return static_cast<T>(std::max(static_cast<float>(std::numeric_limits<T>::min()), whole));
  } else {
    return hwy::ConvertScalarTo<T>(value);
  }
}

}  // namespace

std::string_view nameOf(DataType type) {
  constexpr std::array kNames{"int8",  "uint8",  "int16",   "uint16",  "int32", "uint32",
                              "int64", "uint64", "float16", "float32", "bool"};
  return kNames.at(static_cast<std::size_t>(type));
}

std::optional<DataType> typeNamed(std::string_view name) {
  for (int i = 0; i <= static_cast<int>(DataType::Bool); ++i) {
    if (nameOf(static_cast<DataType>(i)) == lowercase(name)) return static_cast<DataType>(i);
  }
  return std::nullopt;
}

const std::byte* Tensor::bytes() const {
  if (!memory) return static_cast<const std::byte*>(data);
  const std::span<const std::byte> all = memory->read();
  if (all.size() < info.byteCount())
    fail<UsageError>("the tensor ", describe(info), " comes with ", all.size(), " bytes");
  return all.data();
}

Tensor Tensor::batchItem(std::size_t index) const {
  Tensor item = *this;
  item.info.shape.at(0) = 1;
  const std::size_t size = item.info.byteCount();
  if (memory) {
    item.memory = partOf(memory, index * size, size);
  } else {
    item.data = static_cast<std::byte*>(data) + index * size;
  }
  return item;
}

std::span<const float> realValues(const Tensor& tensor, std::vector<float>& scratch) {
  const std::size_t count = tensor.info.elementCount();
  const Quantization quantization = tensor.info.quantization;
  if (tensor.info.type == DataType::Float32 && quantization == Quantization{}) {
    return {reinterpret_cast<const float*>(tensor.bytes()), count};
  }
  scratch.resize(count);
  withElements(tensor, [&](const auto* values) {
    for (std::size_t i = 0; i < count; ++i) {
      scratch[i] =
          (hwy::ConvertScalarTo<float>(values[i]) - quantization.zeroPoint) * quantization.scale;
    }
  });
  return scratch;
}

void fillWith(const Tensor& tensor, std::span<const float> pattern) {
  const std::size_t count = tensor.info.elementCount();
  const Quantization quantization = tensor.info.quantization;
  withElements(tensor, [&]<typename T>(T* values) {
    std::size_t filled = std::min(count, pattern.size());
    for (std::size_t i = 0; i < filled; ++i) {
      values[i] = stored<T>(pattern[i] / quantization.scale + quantization.zeroPoint);
    }
    for (; filled < count; filled *= 2) {
      std::copy_n(values, std::min(filled, count - filled), values + filled);
    }
  });
}

Tensor viewOf(const OwnedTensor& tensor) {
  if (tensor.memory && countOf(tensor.info) >= 0) return {tensor.info, nullptr, tensor.memory};
  if (countOf(tensor.info) * static_cast<double>(sizeOf(tensor.info.type)) !=
      static_cast<double>(tensor.bytes.size())) {
    fail<UsageError>("the tensor ", describe(tensor.info), " comes with ", tensor.bytes.size(),
                     " bytes");
  }
  return {tensor.info, const_cast<std::byte*>(tensor.bytes.data())};
}

OwnedTensor copyOf(const Tensor& tensor) {
  const std::byte* bytes = tensor.bytes();
  return {tensor.info, {bytes, bytes + tensor.info.byteCount()}};
}

OwnedTensor keptWhereItIs(const Tensor& tensor) {
  return tensor.memory ? OwnedTensor{tensor.info, {}, tensor.memory} : copyOf(tensor);
}

OwnedTensor toHost(const OwnedTensor& tensor) {
  return copyOf(viewOf(tensor));
}

OwnedTensor makeTensor(TensorInfo info, std::span<const float> values) {
  if (countOf(info) != static_cast<double>(values.size())) {
    fail<UsageError>("the tensor ", describe(info), " cannot hold ", values.size(), " values");
  }
  OwnedTensor tensor{std::move(info)};
  tensor.bytes.resize(tensor.info.byteCount());
  fillWith(viewOf(tensor), values);
  return tensor;
}

std::vector<float> toFloats(const OwnedTensor& tensor) {
  std::vector<float> scratch;
  const std::span<const float> values = realValues(viewOf(tensor), scratch);
  return {values.begin(), values.end()};
}

std::string describe(const TensorInfo& info) {
  std::string text = info.name + " " + std::string(nameOf(info.type)) + "[";
  for (std::size_t axis = 0; axis < info.shape.size(); ++axis) {
    if (axis > 0) text += ",";
    text += info.shape[axis] == kDynamic ? "?" : std::to_string(info.shape[axis]);
  }
  return text + "]";
}

}  // namespace vidette
