#include "backends/backend.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <utility>

#include "backends/litert/c_api.hpp"
#include "backends/vulkan/adapters.hpp"
#include "util/fail.hpp"
#include "util/owned.hpp"

namespace vidette::litert {
namespace {

constexpr std::array<std::pair<DataType, int>, 11> kTypes{{
    {DataType::Float32, 1},
    {DataType::Int32, 2},
    {DataType::Uint8, 3},
    {DataType::Int64, 4},
    {DataType::Bool, 6},
    {DataType::Int16, 7},
    {DataType::Int8, 9},
    {DataType::Float16, 10},
    {DataType::Uint64, 13},
    {DataType::Uint32, 16},
    {DataType::Uint16, 17},
}};

void check(Status status, const char* step) {
  if (status != 0) throw std::runtime_error(concat("cannot ", step, " (status ", status, ")"));
}

/// Calls a function whose last argument receives its result.
template <typename Result = Handle, typename Function, typename... Arguments>
Result get(const char* step, Function function, Arguments... arguments) {
  Result result{};
  check(function(arguments..., &result), step);
  return result;
}

Shape shapeOf(const Extents& layout) {
  return {layout.extents.begin(), layout.extents.begin() + layout.rank};
}

TensorInfo infoOf(Handle tensor) {
  const char* name = get<const char*>("name a tensor", LiteRtGetTensorName, tensor);
  const auto type = get<TensorType>("read a tensor's type", LiteRtGetRankedTensorType, tensor);
  const auto* found =
      std::ranges::find(kTypes, type.element, &decltype(kTypes)::value_type::second);
  if (found == kTypes.end()) {
    fail("the tensor '", name, "' has TFLite type ", type.element,
         "; expected an integer, float16 or float32");
  }
  return {name, found->first, shapeOf(type.layout)};
}

/// A tensor's memory as the runtime wants it: aligned, and with room to read past its end.
class Binding {
 public:
  /// Uses `data` itself if it is aligned. With null, it makes room for an output.
  Handle bind(const TensorInfo& info, void* data, std::size_t leastBytes = 0) {
    const std::size_t bytes = std::max(info.byteCount(), leastBytes);
    const bool borrows = data != nullptr &&
                         reinterpret_cast<std::uintptr_t>(data) % kHostAlignment == 0 &&
                         bytes % kHostAlignment == 0 && bytes > 0;
    if (!buffer_ || info.shape != shape_ || memory_ != (borrows ? data : own_.get())) {
      buffer_.reset();
      own_.reset(borrows ? nullptr
                         : std::aligned_alloc(kHostAlignment,
                                              (bytes / kHostAlignment + 2) * kHostAlignment));
      memory_ = borrows ? data : own_.get();
      shape_ = info.shape;
      TensorType type{
          std::ranges::find(kTypes, info.type, &decltype(kTypes)::value_type::first)->second, {}};
      type.layout.rank = shape_.size();
      std::ranges::copy(shape_, type.layout.extents.begin());
      buffer_.reset(get("wrap a tensor", LiteRtCreateTensorBufferFromHostMemory, &type, memory_,
                        bytes, nullptr));
    }
    if (data != nullptr && !borrows) std::memcpy(memory_, data, bytes);
    return buffer_.get();
  }

  void* memory() const { return memory_; }

 private:
  Shape shape_;
  void* memory_ = nullptr;
  Owned<void, std::free> own_;
  Owned<void, LiteRtDestroyTensorBuffer> buffer_;
};

class LiteRequest final : public Request {
 public:
  LiteRequest(const Network& network, Handle compiled)
      : inputInfos_(network.inputs),
        outputInfos_(network.outputs),
        inputs_(network.inputs.size()),
        outputs_(network.outputs.size()),
        compiled_(compiled),
        onCpu_(network.isOnCpu()),
        growing_(std::ranges::any_of(network.outputs, [](const TensorInfo& output) {
          return std::ranges::count(output.shape, kDynamic) > 0;
        })) {}

  std::vector<Tensor> run(std::span<const Tensor> inputs) override {
    // Its delegates share a device, and do not promise that threads may.
    static std::mutex deviceMutex;
    const auto lock = onCpu_ ? std::unique_lock<std::mutex>() : std::unique_lock(deviceMutex);
    followShapes(inputs);
    std::vector<Handle> from;
    std::vector<Handle> to;
    for (std::size_t i = 0; i < inputs.size(); ++i)
      from.push_back(inputs_[i].bind(inputs[i].info, inputs[i].data));
    // The runtime writes an output whose size shows only during the run without checking the room.
    // Pages that it does not touch cost nothing.
    constexpr std::size_t kAmpleBytes = std::size_t{256} << 20;
    for (std::size_t i = 0; i < outputs_.size(); ++i)
      to.push_back(outputs_[i].bind(outputInfos_[i], nullptr, growing_ ? kAmpleBytes : 0));
    check(
        LiteRtRunCompiledModel(compiled_.get(), 0, from.size(), from.data(), to.size(), to.data()),
        "run the model");
    if (growing_) readOutputShapes(false);
    std::vector<Tensor> tensors;
    for (std::size_t i = 0; i < outputs_.size(); ++i)
      tensors.push_back({outputInfos_[i], outputs_[i].memory()});
    return tensors;
  }

 private:
  void followShapes(std::span<const Tensor> inputs) {
    bool changed = false;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const Shape& shape = inputs[i].info.shape;
      if (shape == inputInfos_[i].shape) continue;
      const std::vector<int> extents(shape.begin(), shape.end());
      check(LiteRtCompiledModelResizeInputTensor(compiled_.get(), 0, i, extents.data(),
                                                 extents.size()),
            "resize an input");
      inputInfos_[i].shape = shape;
      changed = true;
    }
    if (!std::exchange(shaped_, true) || changed) readOutputShapes(true);
  }

  void readOutputShapes(bool allocate) {
    std::vector<Extents> layouts(outputs_.size());
    check(LiteRtGetCompiledModelOutputTensorLayouts(compiled_.get(), 0, layouts.size(),
                                                    layouts.data(), allocate),
          "shape the outputs");
    for (std::size_t i = 0; i < layouts.size(); ++i) outputInfos_[i].shape = shapeOf(layouts[i]);
  }

  std::vector<TensorInfo> inputInfos_;
  std::vector<TensorInfo> outputInfos_;
  bool shaped_ = false;
  std::vector<Binding> inputs_;
  std::vector<Binding> outputs_;
  Owned<void, LiteRtDestroyCompiledModel> compiled_;
  bool onCpu_;
  bool growing_;  ///< The file leaves the size of an output open.
};

int acceleratorFor(const Device& device) {
  if (device.kind == "auto" || device.kind == "cpu") return kCpu;
  if (device.kind == "gpu" && device.index == 0) return kGpu;
  if (device.kind == "npu" && device.index == 0) return kNpu;
  fail("no device '", device.kind, "' here; LiteRT knows cpu, gpu and npu");
}

class LiteNetwork final : public Network {
 public:
  LiteNetwork(const std::filesystem::path& path, const LoadOptions& options)
      : accelerator_(acceleratorFor(options.device)) {
    device = accelerator_ == kCpu ? "cpu" : options.device.kind;
    groups_["xnnpack"]["num_threads"] = std::to_string(options.threads);
    // Its package reaches a GPU through Vulkan. A vendor's own libraries may not.
    if (accelerator_ == kGpu && !options.runtimeOptions.contains("library_dir")) checkAdapter();
    // Left alone, it computes in fp16 on a GPU.
    if (accelerator_ == kGpu)
      groups_["gpu_options"]["precision"] = options.precision == Precision::Fp16 ? "1" : "2";
    createEnvironment(takeOptions(options.runtimeOptions));
    model_.reset(get("read the file", LiteRtCreateModelFromFile, environment_.get(), path.c_str()));
    Handle signature = get("find its signature", LiteRtGetModelSignature, model_.get(), 0);
    while (inputs.size() <
           get<std::size_t>("count inputs", LiteRtGetNumSignatureInputs, signature)) {
      inputs.push_back(infoOf(
          get("find an input", LiteRtGetSignatureInputTensorByIndex, signature, inputs.size())));
    }
    while (outputs.size() <
           get<std::size_t>("count outputs", LiteRtGetNumSignatureOutputs, signature)) {
      outputs.push_back(infoOf(
          get("find an output", LiteRtGetSignatureOutputTensorByIndex, signature, outputs.size())));
    }
    first_.reset(compile());
  }

  std::unique_ptr<Request> createRequest() override {
    return std::make_unique<LiteRequest>(*this, first_ ? first_.release() : compile());
  }

  void save(const std::filesystem::path& /*path*/) override {
    fail("LiteRT cannot store a compiled model");
  }

 private:
  void checkAdapter() {
    try {
      const VulkanAdapter adapter = vulkanAdapter(0);
      emulated = adapter.software;
      if (emulated) notes.push_back(noteOnSoftware(adapter.name));
    } catch (const Error& error) {
      fail("no device 'gpu' here: ", error.what());
    }
  }

  /// Sorts "group.key" options into their delegates' groups. Returns the folder of its plugins.
  std::string takeOptions(const KeyValues& options) {
    Dl_info library{};
    dladdr(reinterpret_cast<void*>(&LiteRtCreateEnvironment), &library);
    std::string folder = std::filesystem::path(library.dli_fname).parent_path();
    for (const auto& [key, value] : options) {
      const std::size_t dot = key.find('.');
      if (key == "library_dir") {
        folder = value;
      } else if (dot == std::string::npos) {
        fail("LiteRT has no option '", key,
             "'; expected library_dir, or one like xnnpack.num_threads");
      } else {
        groups_[key.substr(0, dot)][key.substr(dot + 1)] = value;
      }
    }
    return folder;
  }

  void createEnvironment(std::string folder) {
    folder_ = std::move(folder);
    constexpr int kSilent = 4;
    std::vector<Setting> settings{{kLogLevel, kInteger, {.integer = kSilent}},
                                  {kAccelerators, kInteger, {.integer = accelerator_ | kCpu}}};
    if (accelerator_ != kCpu) {
      for (const int tag : {kCompilerPluginFolder, kDispatchFolder, kRuntimeFolder}) {
        settings.push_back({tag, kText, {.text = folder_.c_str()}});
      }
    }
    environment_.reset(
        get("start", LiteRtCreateEnvironment, static_cast<int>(settings.size()), settings.data()));
  }

  Handle compile() const {
    const Owned<void, LiteRtDestroyOptions> options(get("make options", LiteRtCreateOptions));
    // Without the CPU in the set, a delegate that cannot take the model is an error.
    check(LiteRtSetOptionsHardwareAccelerators(options.get(), accelerator_), "choose the device");
    for (const auto& [group, values] : groups_) {
      std::string toml;
      for (const auto& [key, value] : values) toml += key + " = " + value + "\n";
      Handle made = get("make options", LiteRtCreateOpaqueOptions, group.c_str(),
                        strdup(toml.c_str()), std::free);
      check(LiteRtAddOpaqueOptions(options.get(), made), "add options");
    }
    Handle compiled = nullptr;
    const Status status =
        LiteRtCreateCompiledModel(environment_.get(), model_.get(), options.get(), &compiled);
    if (status != 0 && accelerator_ != kCpu)
      fail("no device '", device, "' here that LiteRT can run all of this model on");
    check(status, "compile the model");
    return compiled;
  }

  int accelerator_;
  std::string folder_;
  std::map<std::string, KeyValues> groups_;
  Owned<void, LiteRtDestroyEnvironment> environment_;
  Owned<void, LiteRtDestroyModel> model_;
  Owned<void, LiteRtDestroyCompiledModel> first_;  ///< Made at once, so that loading fails early.
};

class LiteBackend final : public Backend {
 public:
  std::string version() const override { return kVersion; }

  std::vector<DeviceState> devices() const override {
    try {
      return {{"cpu"}, {"gpu", vulkanAdapter(0).name + " through Vulkan"}};
    } catch (const Error& error) {
      return {{"cpu"}, {"gpu", error.what(), false}};
    }
  }

  std::unique_ptr<Network> load(const std::filesystem::path& model,
                                const LoadOptions& options) override {
    if (options.precision != Precision::Fp32 &&
        (options.precision != Precision::Fp16 || options.device.kind != "gpu"))
      fail("it has no ", nameOf(options.precision), " mode");
    if (!options.inputShapes.empty()) fail("LiteRT cannot store a compiled model");
    return std::make_unique<LiteNetwork>(model, options);
  }
};

}  // namespace
}  // namespace vidette::litert

vidette::Backend* vidette_backend_v1() {
  static vidette::litert::LiteBackend backend;
  return &backend;
}
