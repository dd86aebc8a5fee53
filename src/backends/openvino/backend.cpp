#include "backends/backend.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <fstream>
#include <functional>
#include <mutex>
#include <openvino/core/version.hpp>
#include <openvino/runtime/core.hpp>

#include "util/fail.hpp"

namespace vidette::openvino {
namespace {

using ov::element::Type_t;

constexpr std::array<std::pair<DataType, Type_t>, 11> kTypes{{
    {DataType::Int8, Type_t::i8},
    {DataType::Uint8, Type_t::u8},
    {DataType::Int16, Type_t::i16},
    {DataType::Uint16, Type_t::u16},
    {DataType::Int32, Type_t::i32},
    {DataType::Uint32, Type_t::u32},
    {DataType::Int64, Type_t::i64},
    {DataType::Uint64, Type_t::u64},
    {DataType::Float16, Type_t::f16},
    {DataType::Float32, Type_t::f32},
    {DataType::Bool, Type_t::boolean},
}};

/// Its plugins stay loaded: they leak a little each time that they are unloaded.
void endCore(const ov::Core* core) {
  std::vector<std::string> libraries;
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* names) {
        static_cast<decltype(libraries)*>(names)->emplace_back(library->dlpi_name);
        return 0;
      },
      &libraries);
  for (const std::string& path : libraries) {
    if (path.find("/libopenvino") != std::string::npos)
      dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  }
  delete core;
}

/// It ends with its last user. Left to the end of the process, its threads can still be leaving
/// their work when the runtime's statics are destroyed, and then crash.
std::shared_ptr<ov::Core> core() {
  static std::mutex mutex;
  static std::weak_ptr<ov::Core> current;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<ov::Core> held = current.lock();
  if (!held) current = held = std::shared_ptr<ov::Core>(new ov::Core, endCore);
  return held;
}

std::vector<std::string> devicesHere() {
  // Each search for an NPU would load and unload this, and leak a little.
  dlopen("libze_loader.so.1", RTLD_LAZY | RTLD_NODELETE);
  return core()->get_available_devices();
}

std::string withCase(std::string text, int (*change)(int)) {
  for (char& letter : text) letter = static_cast<char>(change(static_cast<unsigned char>(letter)));
  return text;
}

/// The runtime's messages are a trail of source files, with the cause at the end.
template <typename Body>
auto translatingErrors(const Body& body) {
  try {
    return body();
  } catch (const ov::Exception& error) {
    std::istringstream lines(error.what());
    std::string cause;
    for (std::string line; std::getline(lines, line);) {
      if (!line.starts_with("Exception from") && !line.starts_with("Check '")) cause += line + " ";
    }
    constexpr std::size_t kMaxLength = 400;
    throw std::runtime_error(
        cause.substr(0, std::min(cause.find_last_not_of(' ') + 1, kMaxLength)));
  }
}

TensorInfo infoOf(const ov::Output<const ov::Node>& port) {
  // A tensor has every name that was ever given to it. The node keeps the file's own.
  const std::string own = port.get_node()->get_friendly_name();
  TensorInfo info{own.substr(0, own.find("/sink_port"))};
  if (!port.get_names().empty() && !port.get_names().contains(info.name))
    info.name = port.get_any_name();

  const auto* found = std::ranges::find(kTypes, Type_t(port.get_element_type()),
                                        &decltype(kTypes)::value_type::second);
  if (found == kTypes.end()) {
    fail("the tensor '", info.name, "' is ", port.get_element_type(),
         "; expected an integer, float16 or float32");
  }
  info.type = found->first;
  if (port.get_partial_shape().rank().is_dynamic()) return info;
  for (const ov::Dimension& extent : port.get_partial_shape()) {
    info.shape.push_back(extent.is_static() ? extent.get_length() : kDynamic);
  }
  return info;
}

/// A network whose input size is open, compiled again for each of a few fixed shapes when that
/// first comes. It then runs a tenth faster.
class FixedShapes {
 public:
  using Compile = std::function<ov::CompiledModel(const Shape&)>;

  void add(const Shape& shape, Compile compile) { entries_[shape].compile = std::move(compile); }

  /// Null for any other shape.
  ov::CompiledModel* find(const Shape& shape) {
    const auto found = entries_.find(shape);
    if (found == entries_.end()) return nullptr;
    Entry& entry = found->second;
    const std::scoped_lock lock(mutex_);
    if (!entry.compiled) entry.compiled = entry.compile(shape);
    return &entry.compiled;
  }

 private:
  struct Entry {
    Compile compile;
    ov::CompiledModel compiled;
  };

  std::mutex mutex_;
  std::map<Shape, Entry> entries_;
};

class OvRequest final : public Request {
 public:
  OvRequest(const Network& network, ov::CompiledModel& general, FixedShapes& fixed)
      : network_(network), general_(general), fixed_(fixed) {}

  std::vector<Tensor> run(std::span<const Tensor> inputs) override {
    return translatingErrors([&] {
      ov::CompiledModel* fixed = inputs.empty() ? nullptr : fixed_.find(inputs.front().info.shape);
      ov::InferRequest& request = requests_[fixed];
      if (!request) request = (fixed != nullptr ? *fixed : general_).create_infer_request();
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        const TensorInfo& info = inputs[i].info;
        const Type_t type =
            std::ranges::find(kTypes, info.type, &decltype(kTypes)::value_type::first)->second;
        request.set_input_tensor(
            i, ov::Tensor(type, ov::Shape(info.shape.begin(), info.shape.end()), inputs[i].data));
      }
      request.infer();
      std::vector<Tensor> tensors;
      for (const TensorInfo& info : network_.outputs) {
        ov::Tensor output = request.get_output_tensor(tensors.size());
        const ov::Shape& shape = output.get_shape();
        tensors.emplace_back(info, output.data()).info.shape.assign(shape.begin(), shape.end());
      }
      return tensors;
    });
  }

 private:
  const Network& network_;
  ov::CompiledModel& general_;
  FixedShapes& fixed_;
  std::map<const ov::CompiledModel*, ov::InferRequest> requests_;
};

std::string deviceFor(const Device& device) {
  // Listing devices loads every plugin, so the CPU does without it.
  if (device.kind == "cpu") return "CPU";
  if (device.kind == "auto" && !std::filesystem::exists("/dev/dri")) return "CPU";
  const std::string kind = device.kind == "auto" ? "GPU" : withCase(device.kind, std::toupper);
  std::string names;
  for (const std::string& name : devicesHere()) {
    if (name == concat(kind, ".", device.index) || (name == kind && device.index == 0)) return name;
    names += " " + withCase(name, std::tolower);
  }
  if (device.kind == "auto") return "CPU";
  fail("no device '", device.kind, "' here; OpenVINO has:", names);
}

ov::AnyMap propertiesFor(const std::string& device, const LoadOptions& options) {
  ov::AnyMap properties(options.runtimeOptions.begin(), options.runtimeOptions.end());
  if (options.precision != Precision::Fp32) {
    const std::string name = nameOf(options.precision);
    if (std::ranges::count(core()->get_property(device, ov::device::capabilities),
                           withCase(name, std::toupper)) == 0)
      fail("this ", device, " cannot compute in ", name);
    properties.insert(ov::hint::inference_precision(
        options.precision == Precision::Bf16 ? ov::element::bf16 : ov::element::f16));
  }
  // Left alone, GPUs and newer CPUs compute in 16 bits, and results differ from the training
  // tool's.
  if (!device.starts_with("NPU"))
    properties.insert(ov::hint::inference_precision(ov::element::f32));
  if (device != "CPU") return properties;
  properties.insert(ov::num_streams(options.requests));
  properties.insert(ov::inference_num_threads(options.requests * options.threads));
  properties.insert(ov::hint::enable_cpu_pinning(false));  // The video decoder needs cores too.
  return properties;
}

/// Compiles a model, or takes an earlier result from the cache, which is three times as fast. The
/// runtime's own cache lets one process read a file that another is still writing.
ov::CompiledModel compileOrRecall(const std::shared_ptr<ov::Model>& model,
                                  const std::string& device, const ov::AnyMap& properties,
                                  const std::string& cacheStem) {
  if (cacheStem.empty()) return core()->compile_model(model, device, properties);
  std::string settings = concat(ov::get_openvino_version().buildNumber, device);
  for (const auto& input : model->inputs()) settings += input.get_partial_shape().to_string();
  for (const auto& [key, value] : properties) settings += key + value.as<std::string>();
  const std::string path = concat(cacheStem, "-", std::hash<std::string>()(settings), ".blob");
  try {
    if (std::ifstream file{path, std::ios::binary})
      return core()->import_model(file, device, properties);
  } catch (const ov::Exception&) {  // NOLINT(bugprone-empty-catch): it is written again.
  }
  ov::CompiledModel compiled = core()->compile_model(model, device, properties);
  // glibc has gettid() only since 2.30.
  const std::string partial = concat(path, ".", syscall(SYS_gettid));
  std::error_code ignored;
  std::filesystem::create_directories(std::filesystem::path(path).parent_path(), ignored);
  if (std::ofstream file{partial, std::ios::binary}) {
    compiled.export_model(file);
    if (file.flush()) std::filesystem::rename(partial, path, ignored);
    std::filesystem::remove(partial, ignored);
  }
  return compiled;
}

class OvNetwork final : public Network {
 public:
  OvNetwork(const std::filesystem::path& path, const LoadOptions& options) {
    const std::string target = deviceFor(options.device);
    const ov::AnyMap properties = propertiesFor(target, options);
    device = withCase(target, std::tolower);
    std::ranges::replace(device, '.', ':');
    if (target.starts_with("NPU") && options.precision == Precision::Fp32)
      notes.emplace_back(kNoFp32OnNpu);
    if (options.compiled) {
      std::ifstream file(path, std::ios::binary);
      compiled_ = core()->import_model(file, target, properties);
    } else {
      const std::shared_ptr<ov::Model> model = core()->read_model(path);
      std::map<std::string, ov::PartialShape> shapes;
      for (const auto& [name, shape] : options.inputShapes) shapes[name] = ov::PartialShape(shape);
      if (!shapes.empty()) model->reshape(shapes);
      readMetadata(*model);
      compiled_ = compileOrRecall(model, target, properties, options.cacheStem);
      if (model->is_dynamic() && model->inputs().size() == 1) {
        compileAt_ = [model, target, properties, stem = options.cacheStem](const Shape& shape) {
          const std::shared_ptr<ov::Model> copy = model->clone();
          copy->reshape(ov::PartialShape(shape));
          return compileOrRecall(copy, target, properties, stem);
        };
      }
    }
    for (const auto& port : compiled_.inputs()) inputs.push_back(infoOf(port));
    for (const auto& port : compiled_.outputs()) outputs.push_back(infoOf(port));
  }

  std::unique_ptr<Request> createRequest() override {
    return std::make_unique<OvRequest>(*this, compiled_, fixed_);
  }

  void expectShape(const Shape& shape) override {
    if (compileAt_) fixed_.add(shape, compileAt_);
  }

  void save(const std::filesystem::path& path) override {
    std::ofstream file(path, std::ios::binary);
    compiled_.export_model(file);
    if (!file.flush()) fail("cannot write ", path.string());
  }

 private:
  /// The ONNX reader, and the converter after it, put a file's metadata here.
  void readMetadata(const ov::Model& model) {
    if (!model.has_rt_info("framework")) return;
    for (const auto& [key, value] : model.get_rt_info<ov::AnyMap>("framework")) {
      if (value.is<std::string>()) metadata[key] = value.as<std::string>();
    }
  }

  std::shared_ptr<ov::Core> core_ = core();
  ov::CompiledModel compiled_;
  FixedShapes::Compile compileAt_;
  FixedShapes fixed_;
};

class OvBackend final : public Backend {
 public:
  std::string version() const override {
    const std::string build = ov::get_openvino_version().buildNumber;
    return build.substr(0, build.find('-'));
  }

  std::vector<DeviceState> devices() const override {
    const std::shared_ptr<ov::Core> held = core();
    std::vector<DeviceState> states;
    for (const std::string& name : devicesHere()) {
      states.push_back(
          {withCase(name, std::tolower), held->get_property(name, ov::device::full_name)});
      std::ranges::replace(states.back().name, '.', ':');
    }
    for (const auto& [kind, lack] : {std::pair("gpu", "it needs an Intel GPU and intel-opencl-icd"),
                                     {"npu", "it needs an Intel NPU and its Level Zero driver"}}) {
      const auto isOfKind = [&](const DeviceState& state) { return state.name.starts_with(kind); };
      if (std::ranges::none_of(states, isOfKind)) states.push_back({kind, lack, false});
    }
    return states;
  }

  std::unique_ptr<Network> load(const std::filesystem::path& model,
                                const LoadOptions& options) override {
    return translatingErrors([&] { return std::make_unique<OvNetwork>(model, options); });
  }
};

}  // namespace
}  // namespace vidette::openvino

vidette::Backend* vidette_backend_v1() {
  static vidette::openvino::OvBackend backend;
  return &backend;
}
