#include "backends/onnxruntime/values.hpp"

#include <algorithm>
#include <array>

#include "util/fail.hpp"

namespace vidette::onnxruntime {
namespace {

constexpr std::array<std::pair<DataType, ONNXTensorElementDataType>, 11> kTypes{{
    {DataType::Int8, ONNX_TENSOR_ELEMENT_DATA_TYPE_INT8},
    {DataType::Uint8, ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8},
    {DataType::Int16, ONNX_TENSOR_ELEMENT_DATA_TYPE_INT16},
    {DataType::Uint16, ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT16},
    {DataType::Int32, ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32},
    {DataType::Uint32, ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT32},
    {DataType::Int64, ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64},
    {DataType::Uint64, ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT64},
    {DataType::Float16, ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16},
    {DataType::Float32, ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT},
    {DataType::Bool, ONNX_TENSOR_ELEMENT_DATA_TYPE_BOOL},
}};

ONNXTensorElementDataType onnxType(DataType type) {
  return std::ranges::find(kTypes, type, &decltype(kTypes)::value_type::first)->second;
}

const Ort::MemoryInfo& hostMemory() {
  static const auto* const kHost =
      new Ort::MemoryInfo(Ort::MemoryInfo::CreateCpu(OrtDeviceAllocator, OrtMemTypeDefault));
  return *kHost;
}

void copyValue(const OrtValue* from, OrtValue* to) {
  Ort::ThrowOnError(Ort::GetApi().CopyTensors(environment(), &from, &to, nullptr, 1));
}

class DeviceValue final : public DeviceMemory {
 public:
  DeviceValue(Ort::Value value, std::shared_ptr<void> owner, Target target)
      : target_(std::move(target)),
        owner_(std::move(owner)),
        value_(std::move(value)),
        handle_(value_.GetTensorMutableRawData()) {}

  ~DeviceValue() override {
    const auto lock = lockDevice(target_);
    value_ = Ort::Value(nullptr);
    owner_.reset();
  }
  DeviceValue(const DeviceValue&) = delete;
  DeviceValue& operator=(const DeviceValue&) = delete;

  std::string device() const override { return target_.memoryName(); }
  void* handle() const override { return handle_; }

  std::span<const std::byte> read() const override {
    const std::scoped_lock own(mutex_);
    if (copy_.size() == value_.GetTensorSizeInBytes()) return copy_;
    std::vector<std::byte> bytes(value_.GetTensorSizeInBytes());
    const Ort::TensorTypeAndShapeInfo type = value_.GetTensorTypeAndShapeInfo();
    const Shape shape = type.GetShape();
    const auto lock = lockDevice(target_);
    try {
      copyValue(value_,
                Ort::Value::CreateTensor(hostMemory(), bytes.data(), bytes.size(), shape.data(),
                                         shape.size(), type.GetElementType()));
    } catch (const Ort::Exception& error) {
      fail("cannot read a tensor from ", device(), ": ", causeOf(error));
    }
    return copy_ = std::move(bytes);
  }

 private:
  Target target_;
  std::shared_ptr<void> owner_;  ///< Of the allocator that the value goes back to.
  Ort::Value value_;
  void* handle_;
  mutable std::mutex mutex_;
  mutable std::vector<std::byte> copy_;
};

}  // namespace

TensorInfo infoOf(const std::string& name, const Ort::TypeInfo& type) {
  if (type.GetONNXType() != ONNX_TYPE_TENSOR) fail("'", name, "' is not a tensor");
  const auto tensor = type.GetTensorTypeAndShapeInfo();
  const auto* found =
      std::ranges::find(kTypes, tensor.GetElementType(), &decltype(kTypes)::value_type::second);
  if (found == kTypes.end()) {
    fail("the tensor '", name, "' has ONNX type ", tensor.GetElementType(),
         "; expected an integer, float16 or float32");
  }
  return {name, found->first, tensor.GetShape()};
}

std::unique_lock<std::recursive_mutex> lockDevice(const Target& target) {
  static auto& mutex = *new std::recursive_mutex;
  return target.provider == "webgpu" ? std::unique_lock(mutex)
                                     : std::unique_lock<std::recursive_mutex>();
}

Ort::Value valueOf(const Tensor& tensor, const Target& target) {
  const TensorInfo& info = tensor.info;
  const OrtMemoryInfo* place = hostMemory();
  if (tensor.memory) place = target.memory;
  return Ort::Value::CreateTensor(place, tensor.memory ? tensor.memory->handle() : tensor.data,
                                  info.byteCount(), info.shape.data(), info.shape.size(),
                                  onnxType(info.type));
}

std::shared_ptr<const DeviceMemory> keepOnDevice(Ort::Value value,
                                                 std::shared_ptr<Ort::Session> session,
                                                 const Target& target) {
  return std::make_shared<DeviceValue>(std::move(value), std::move(session), target);
}

std::shared_ptr<const DeviceMemory> copyToDevice(const Tensor& tensor,
                                                 const std::shared_ptr<Ort::Session>& session,
                                                 const Target& target) {
  struct Owner {
    std::shared_ptr<Ort::Session> session;
    Ort::Allocator allocator;
  };
  const auto lock = lockDevice(target);
  const auto owner = std::make_shared<Owner>(session, Ort::Allocator(*session, target.memory));
  const TensorInfo& info = tensor.info;
  Ort::Value value = Ort::Value::CreateTensor(owner->allocator, info.shape.data(),
                                              info.shape.size(), onnxType(info.type));
  if (info.byteCount() > 0) copyValue(valueOf(tensor, target), value);
  return std::make_shared<DeviceValue>(std::move(value), owner, target);
}

}  // namespace vidette::onnxruntime
