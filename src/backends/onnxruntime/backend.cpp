#include <algorithm>
#include <array>
#include <fstream>

#include "backends/onnxruntime/providers.hpp"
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

Ort::Env& environment() {
  // Errors reach the user as exceptions, so the log would only repeat them. Never destroyed:
  // sessions may outlive this library's statics.
  static auto* const kEnvironment = [] {
    runtime();
    auto* created = new Ort::Env(ORT_LOGGING_LEVEL_FATAL, "vidette");
    created->DisableTelemetryEvents();
    return created;
  }();
  return *kEnvironment;
}

/// A message may lead with the source file and the signature of the function that failed.
std::string causeOf(const Ort::Exception& error) {
  const std::string text = error.what();
  const std::size_t end = text.find(") ", text.rfind(".cc:"));
  return end == std::string::npos ? text : text.substr(end + 2);
}

class OrtRequest final : public Request {
 public:
  OrtRequest(const Network& network, std::shared_ptr<Ort::Session> session)
      : network_(network), session_(std::move(session)) {
    for (const TensorInfo& input : network.inputs) inputNames_.push_back(input.name.c_str());
    for (const TensorInfo& output : network.outputs) outputNames_.push_back(output.name.c_str());
  }

  std::vector<Tensor> run(std::span<const Tensor> inputs) override {
    std::vector<Ort::Value> values;
    for (const Tensor& input : inputs) {
      values.push_back(Ort::Value::CreateTensor(host_, input.data, input.info.byteCount(),
                                                input.info.shape.data(), input.info.shape.size(),
                                                onnxType(input.info.type)));
    }
    outputs_.clear();  // First, so that the arena hands the same memory out again.
    outputs_ = session_->Run(options_, inputNames_.data(), values.data(), values.size(),
                             outputNames_.data(), outputNames_.size());
    std::vector<Tensor> tensors;
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      Tensor& tensor =
          tensors.emplace_back(network_.outputs[i], outputs_[i].GetTensorMutableRawData());
      tensor.info.shape = outputs_[i].GetTensorTypeAndShapeInfo().GetShape();
    }
    return tensors;
  }

  void interrupt() override { options_.SetTerminate(); }

 private:
  const Network& network_;
  Ort::RunOptions options_;
  std::shared_ptr<Ort::Session> session_;
  Ort::MemoryInfo host_ = Ort::MemoryInfo::CreateCpu(OrtDeviceAllocator, OrtMemTypeDefault);
  std::vector<const char*> inputNames_;
  std::vector<const char*> outputNames_;
  std::vector<Ort::Value> outputs_;
};

class OrtNetwork final : public Network {
 public:
  OrtNetwork(std::filesystem::path model, const std::string& provider, const LoadOptions& options)
      : model_(std::move(model)),
        options_(sessionOptions(provider, options)),
        shareable_(provider != "cpu" || options.threads == 1),
        session_(openSession()) {
    if (!options.inputShapes.empty()) fixShapes(options.inputShapes);
    device = provider == "cpu" ? provider : concat(provider, ":", options.device.index);
    for (const std::string& name : session_->GetInputNames()) {
      inputs.push_back(infoOf(name, session_->GetInputTypeInfo(inputs.size())));
    }
    for (const std::string& name : session_->GetOutputNames()) {
      outputs.push_back(infoOf(name, session_->GetOutputTypeInfo(outputs.size())));
    }
    const Ort::AllocatorWithDefaultOptions allocator;
    const Ort::ModelMetadata stored = session_->GetModelMetadata();
    for (const auto& key : stored.GetCustomMetadataMapKeysAllocated(allocator)) {
      metadata[key.get()] = stored.LookupCustomMetadataMapAllocated(key.get(), allocator).get();
    }
  }

  std::unique_ptr<Request> createRequest() override {
    // One session shares its weights between requests, but it also has only one thread pool.
    const bool reuse = shareable_ || session_.use_count() == 1;
    return std::make_unique<OrtRequest>(*this, reuse ? session_ : openSession());
  }

  void save(const std::filesystem::path& path) override {
    Ort::SessionOptions saving = options_.Clone();
    saving.SetOptimizedModelFilePath(path.c_str());
    // Else weights that were in a file of their own would still be looked for there. None is so
    // large as to go into this one.
    const std::filesystem::path spare = path.string() + ".weights";
    saving.AddConfigEntry("session.optimized_model_external_initializers_file_name",
                          spare.filename().c_str());
    saving.AddConfigEntry("session.optimized_model_external_initializers_min_size_in_bytes",
                          "2147483647");
    const Ort::Session saved(environment(), model_.c_str(), saving);
    std::filesystem::remove(spare);
  }

 private:
  /// The runtime fixes axes by their symbolic names, which only a first session can tell.
  void fixShapes(const std::map<std::string, Shape>& shapes) {
    const std::vector<std::string> names = session_->GetInputNames();
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (!shapes.contains(names[i])) continue;
      const Shape& wanted = shapes.at(names[i]);
      const Ort::TypeInfo type = session_->GetInputTypeInfo(i);
      const Shape declared = type.GetTensorTypeAndShapeInfo().GetShape();
      const std::vector<const char*> symbols =
          type.GetTensorTypeAndShapeInfo().GetSymbolicDimensions();
      for (std::size_t axis = 0; axis < wanted.size(); ++axis) {
        if (wanted[axis] == declared.at(axis)) continue;
        if (*symbols[axis] == 0) fail("axis ", axis, " of '", names[i], "' cannot be changed");
        options_.AddFreeDimensionOverrideByName(symbols[axis], wanted[axis]);
      }
    }
    session_ = openSession();
  }

  std::shared_ptr<Ort::Session> openSession() const {
    return std::make_shared<Ort::Session>(environment(), model_.c_str(), options_);
  }

  std::filesystem::path model_;
  Ort::SessionOptions options_;
  bool shareable_;
  std::shared_ptr<Ort::Session> session_;
};

class OrtBackend final : public Backend {
 public:
  std::string version() const override { return runtime().GetVersionString(); }
  std::vector<std::string> devices() const override {
    runtime();
    return availableProviders();
  }

  // In some versions this fusion takes each SiLU out of the blocked layout that the convolutions
  // use, which costs YOLOX a fifth of its speed. In others it saves as much.
  std::vector<std::string> switchesFor(const std::filesystem::path& model) const override {
    std::string nodes(std::size_t{1} << 20, '\0');  // They come before the weights.
    std::ifstream(model, std::ios::binary).read(nodes.data(), std::ssize(nodes));
    if (nodes.find("Sigmoid") == std::string::npos || nodes.find("Conv") == std::string::npos)
      return {};
    return {"optimization.disable_specified_optimizers=QuickGeluFusion"};
  }

  std::unique_ptr<Network> load(const std::filesystem::path& model,
                                const LoadOptions& options) override {
    environment();  // Providers log while they are set up.
    const std::vector<std::string> providers = providersFor(options.device);
    for (std::size_t i = 0;; ++i) {
      try {
        return std::make_unique<OrtNetwork>(model, providers[i], options);
      } catch (const Ort::Exception& error) {
        if (i + 1 == providers.size()) throw std::runtime_error(causeOf(error));
      }
    }
  }
};

}  // namespace
}  // namespace vidette::onnxruntime

vidette::Backend* vidette_backend_v1() {
  static vidette::onnxruntime::OrtBackend backend;
  return &backend;
}
