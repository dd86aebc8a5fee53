#include "backends/onnxruntime/network.hpp"

#include <algorithm>
#include <array>

#include "backends/onnxruntime/providers.hpp"
#include "backends/onnxruntime/values.hpp"
#include "util/fail.hpp"

namespace vidette::onnxruntime {
namespace {

class OrtRequest final : public Request {
 public:
  OrtRequest(const Network& network, const Target& target, std::shared_ptr<Ort::Session> session)
      : network_(network), target_(target), session_(std::move(session)) {
    for (const TensorInfo& input : network.inputs) inputNames_.push_back(input.name.c_str());
    for (const TensorInfo& output : network.outputs) outputNames_.push_back(output.name.c_str());
  }

  std::vector<Tensor> run(std::span<const Tensor> inputs) override {
    const auto lock = lockDevice(target_);
    std::vector<Ort::Value> values;
    for (const Tensor& input : inputs) values.push_back(valueOf(input, target_));
    outputs_.clear();  // First, so that the arena hands the same memory out again.
    outputs_ = session_->Run(options_, inputNames_.data(), values.data(), values.size(),
                             outputNames_.data(), outputNames_.size());
    std::vector<Tensor> tensors;
    for (Ort::Value& output : outputs_)
      tensors.push_back({outputInfo(tensors.size(), output), output.GetTensorMutableRawData()});
    return tensors;
  }

  std::vector<Tensor> runOnDevice(std::span<const Tensor> inputs) override {
    if (target_.memory == nullptr) return run(inputs);
    const auto lock = lockDevice(target_);
    Ort::IoBinding binding(*session_);
    for (std::size_t i = 0; i < inputs.size(); ++i)
      binding.BindInput(inputNames_.at(i), valueOf(inputs[i], target_));
    for (const char* name : outputNames_) binding.BindOutput(name, target_.memory);
    binding.SynchronizeInputs();
    session_->Run(options_, binding);
    binding.SynchronizeOutputs();
    std::vector<Tensor> tensors;
    for (Ort::Value& output : binding.GetOutputValues()) {
      Tensor& tensor = tensors.emplace_back(outputInfo(tensors.size(), output));
      tensor.memory = keepOnDevice(std::move(output), session_, target_);
    }
    return tensors;
  }

  void interrupt() override { options_.SetTerminate(); }

 private:
  TensorInfo outputInfo(std::size_t index, const Ort::Value& value) const {
    TensorInfo info = network_.outputs.at(index);
    info.shape = value.GetTensorTypeAndShapeInfo().GetShape();
    return info;
  }

  const Network& network_;
  const Target& target_;
  Ort::RunOptions options_;
  std::shared_ptr<Ort::Session> session_;
  std::vector<const char*> inputNames_;
  std::vector<const char*> outputNames_;
  std::vector<Ort::Value> outputs_;
};

/// Where a session's nodes went. Shapes and the like are meant to stay on the CPU.
struct Assignment {
  std::size_t onDevice = 0;
  std::size_t onCpu = 0;
  std::size_t heavyOnCpu = 0;

  static Assignment of([[maybe_unused]] const Ort::Session& session) {
    Assignment counts;
#if ORT_API_VERSION >= 24
    constexpr std::array kHeavy{"Conv", "MatMul", "Gemm", "Attention", "Einsum", "LSTM", "GRU"};
    for (const Ort::ConstEpAssignedSubgraph& part : session.GetEpGraphAssignmentInfo()) {
      const bool cpu = shortName(part.GetEpName()) == "cpu";
      for (const Ort::ConstEpAssignedNode& node : part.GetNodes()) {
        ++(cpu ? counts.onCpu : counts.onDevice);
        const std::string type = node.GetOperatorType();
        const auto isIn = [&](const char* word) { return type.find(word) != std::string::npos; };
        if (cpu && std::ranges::any_of(kHeavy, isIn)) ++counts.heavyOnCpu;
      }
    }
#endif
    return counts;
  }
};

class OrtNetwork final : public Network {
 public:
  OrtNetwork(std::filesystem::path model, Target target, const LoadOptions& options)
      : model_(std::move(model)),
        target_(std::move(target)),
        options_(sessionOptions(target_, options)),
        shareable_(target_.provider != "cpu" || options.threads == 1),
        session_(openSession(options_)) {
    if (!options.inputShapes.empty()) fixShapes(options.inputShapes);
    device = target_.name();
    memory = target_.memoryName();
    emulated = target_.emulated;
    if (!isOnCpu()) checkAssignment();
    if (target_.isNpu() && options.precision == Precision::Fp32) notes.emplace_back(kNoFp32OnNpu);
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
    return std::make_unique<OrtRequest>(*this, target_, reuse ? session_ : openSession(options_));
  }

  std::shared_ptr<const DeviceMemory> upload(const Tensor& tensor) override {
    return memory.empty() ? nullptr : copyToDevice(tensor, session_, target_);
  }

  std::shared_ptr<void> allocatePinned(std::size_t bytes) override {
    if (target_.pinned == nullptr) return nullptr;
    OrtAllocator* allocator = environment().GetSharedAllocator(target_.pinned);
    if (allocator == nullptr) return nullptr;
    return {Ort::UnownedAllocator(allocator).Alloc(bytes),
            [allocator](void* block) { allocator->Free(allocator, block); }};
  }

  void save(const std::filesystem::path& path) override {
    if (storesContext(target_)) return saveContext(path);
    Ort::SessionOptions saving = isOnCpu() ? options_.Clone() : Ort::SessionOptions();
    if (!isOnCpu()) {
      // A GPU's form of the graph cannot be stored. Its engines are in the cache instead.
      saving.SetGraphOptimizationLevel(ORT_ENABLE_BASIC);
      for (const auto& [axis, extent] : fixedAxes_)
        saving.AddFreeDimensionOverrideByName(axis.c_str(), extent);
    }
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
  void saveContext(const std::filesystem::path& path) const {
    // The runtime wants a name that ends in .onnx, and will not replace a file.
    const std::filesystem::path context = path.string() + ".onnx";
    Ort::SessionOptions saving = options_.Clone();
    saving.AddConfigEntry("ep.context_enable", "1");
    saving.AddConfigEntry("ep.context_embed_mode", "1");
    saving.AddConfigEntry("ep.context_file_path", context.c_str());
    openSession(saving);
    std::filesystem::rename(context, path);
  }

  void checkAssignment() {
    const Assignment nodes = Assignment::of(*session_);
    if (nodes.onDevice == 0 && nodes.heavyOnCpu > 0)
      fail("no device '", target_.provider, "' here that supports any operator of this model",
           target_.provider == "qnn" ? ". It needs fixed shapes" : "");
    if (emulated) notes.push_back(noteOnSoftware(target_.description));
    if (nodes.onDevice == 0 && nodes.onCpu > 0) {
      notes.push_back("runs on the CPU after all, since " + device +
                      " supports none of its operators");
    } else if (nodes.heavyOnCpu > 0) {
      notes.push_back(concat("has ", nodes.heavyOnCpu, " convolutions or matrix products that ",
                             device, " does not support, and runs those on the CPU"));
    }
  }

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
        fixedAxes_[symbols[axis]] = wanted[axis];
      }
    }
    session_ = openSession(options_);
  }

  std::shared_ptr<Ort::Session> openSession(const Ort::SessionOptions& options) const {
    const auto lock = lockDevice(target_);
    return {new Ort::Session(environment(), model_.c_str(), options),
            [target = target_](const Ort::Session* session) {
              const auto last = lockDevice(target);
              delete session;
            }};
  }

  std::filesystem::path model_;
  Target target_;
  Ort::SessionOptions options_;
  std::map<std::string, std::int64_t> fixedAxes_;
  bool shareable_;
  std::shared_ptr<Ort::Session> session_;
};

}  // namespace

std::unique_ptr<Network> openNetwork(const std::filesystem::path& model, const Target& target,
                                     const LoadOptions& options) {
  return std::make_unique<OrtNetwork>(model, target, options);
}

}  // namespace vidette::onnxruntime
