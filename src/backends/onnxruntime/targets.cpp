#include "backends/onnxruntime/targets.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <mutex>
#include <set>

#include "backends/vulkan/adapters.hpp"
#include "util/fail.hpp"
#include "util/gpu_drivers.hpp"

namespace vidette::onnxruntime {
namespace {

namespace fs = std::filesystem;

constexpr std::array kAddable{"webgpu", "cuda", "tensorrt", "migraphx", "openvino", "qnn"};

bool isBuiltIn(const std::string& provider) {
  // Azure's only calls a web service, and would leave every node on the CPU.
  return provider != "azure" &&
         std::ranges::count(Ort::GetAvailableProviders(), provider, shortName) > 0;
}

bool isAdded(const std::string& provider) {
  return fs::exists(addedFolderOf(provider));
}

[[noreturn]] void refuseAbsent(const std::string& provider) {
  if (isAdded(provider))
    fail("it needs its own ONNX Runtime, and the one in ", runtimeFolder().string(), " is in use");
  fail("it is not installed. 'vidette devices add ", provider, "' installs it");
}

/// The devices that a provider's library offers: GPUs, then NPUs, then the CPU.
std::vector<Ort::ConstEpDevice> devicesIn(const std::string& provider, const fs::path& library) {
  static std::mutex mutex;
  static std::set<std::string> registered;
  const std::scoped_lock lock(mutex);
  if (!registered.contains(provider)) {
    const std::string name = provider == "cuda"  ? "CUDAExecutionProvider"
                             : provider == "qnn" ? "QNNExecutionProvider"
                                                 : provider;
    environment().RegisterExecutionProviderLibrary(name.c_str(), library);
    registered.insert(provider);
  }
  std::vector<Ort::ConstEpDevice> devices;
  for (const auto type :
       {OrtHardwareDeviceType_GPU, OrtHardwareDeviceType_NPU, OrtHardwareDeviceType_CPU}) {
    for (const Ort::ConstEpDevice& device : environment().GetEpDevices()) {
      // OpenVINO's ".AUTO" is passed over, since it would choose the CPU without a word.
      if (device.Device().Type() == type && shortName(device.EpName()) == provider &&
          std::string_view(device.EpName()).ends_with("Provider"))
        devices.push_back(device);
    }
  }
  return devices;
}

void takeMemoryOf(const Ort::ConstEpDevice& device, Target& target) {
  target.memory = device.GetMemoryInfo(OrtDeviceMemoryType_DEFAULT);
  target.pinned = device.GetMemoryInfo(OrtDeviceMemoryType_HOST_ACCESSIBLE);
}

Target findWebGpu(int index) {
  fs::path library =
      addedFolderOf("webgpu") / "onnxruntime_ep_webgpu/libonnxruntime_providers_webgpu.so";
  if (!fs::exists(library)) library = VIDETTE_WEBGPU_LIBRARY;
  const VulkanAdapter adapter = vulkanAdapter(index);
  Target target{"webgpu", index, adapter.name + " through Vulkan", adapter.software};
  if (isBuiltIn("webgpu")) return target;
  if (!fs::exists(library)) refuseAbsent("webgpu");
  // The runtime looks for GPUs on the PCI bus, and so misses those of ARM boards and of some
  // containers. With this it takes any adapter.
  if (!allowsSoftwareGpu()) setenv(kAllowSoftwareGpu, "1", 1);  // NOLINT(concurrency-mt-unsafe)
  const std::vector<Ort::ConstEpDevice> devices = devicesIn("webgpu", library);
  if (devices.empty()) fail("its provider does not support ", adapter.name);
  takeMemoryOf(target.plugin = devices.front(), target);
  return target;
}

/// NVIDIA's packages put their libraries where the loader does not look.
void loadNvidiaLibraries(const fs::path& packages) {
  std::vector<fs::path> files;
  std::error_code absent;
  for (const fs::path& file : fs::recursive_directory_iterator(packages, absent))
    files.push_back(file);
  for (const char* name : {"libcudart", "libcublasLt", "libcublas", "libcurand", "libcufft",
                           "libnvrtc", "libcudnn", "libnvinfer", "libnvonnxparser"}) {
    for (const fs::path& file : files) {
      if (file.filename().string().starts_with(concat(name, ".so.")))
        dlopen(file.c_str(), RTLD_LAZY | RTLD_NODELETE);
    }
  }
}

Target findNvidia(const std::string& provider, int index) {
  // CUDA's package has TensorRT's provider too, but not its libraries.
  if (!isBuiltIn(provider) || (!isAdded(provider) && provider == "tensorrt" && isAdded("cuda") &&
                               dlopen("libnvinfer.so.10", RTLD_LAZY) == nullptr))
    refuseAbsent(provider);
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NODELETE);
  if (driver == nullptr) fail("NVIDIA's driver is not installed");
  const auto call = [&]<typename... Arguments>(const char* name, Arguments... arguments) {
    return reinterpret_cast<int (*)(Arguments...)>(dlsym(driver, name))(arguments...) == 0;
  };
  int device = 0;
  std::array<char, 256> name{};
  if (!call("cuInit", 0U) || !call("cuDeviceGet", &device, index) ||
      !call("cuDeviceGetName", name.data(), static_cast<int>(name.size()), device))
    fail("NVIDIA's driver finds no GPU ", index);
  static std::once_flag once;
  std::call_once(once, loadNvidiaLibraries,
                 addedFolderOf(isAdded("tensorrt") ? "tensorrt" : "cuda"));
  Target target{provider, index, name.data()};
  try {
    for (const Ort::ConstEpDevice& offered :
         devicesIn("cuda", runtimeFolder() / "libonnxruntime_providers_cuda.so")) {
      const Ort::ConstMemoryInfo memory = offered.GetMemoryInfo(OrtDeviceMemoryType_DEFAULT);
      if (memory != nullptr && memory.GetDeviceId() == index) takeMemoryOf(offered, target);
    }
  } catch (const Ort::Exception&) {  // NOLINT(bugprone-empty-catch): tensors go through the host.
  }
  return target;
}

Target findMiGraphX(int index) {
  if (!isBuiltIn("migraphx")) refuseAbsent("migraphx");
  if (!fs::exists("/dev/kfd")) fail("AMD's ROCm driver is not installed");
  return {"migraphx", index, "An AMD GPU through ROCm"};
}

Target findPlugin(const std::string& provider, int index, const char* file) {
  if (!isAdded(provider) && isBuiltIn(provider)) return {provider, index, "In the runtime"};
  if (!isAdded(provider)) refuseAbsent(provider);
  const auto devices = devicesIn(provider, addedFolderOf(provider) / file);
  if (std::cmp_greater_equal(index, devices.size()))
    fail("its provider finds ", devices.empty() ? "no device from that vendor" : "no more devices");
  const Ort::ConstHardwareDevice hardware = devices[index].Device();
  constexpr std::array kTypes{"CPU", "GPU", "NPU"};
  const bool emulated = provider == "qnn" && hardware.Type() == OrtHardwareDeviceType_CPU;
  return {provider, index,
          emulated ? "Qualcomm's simulator"
                   : concat(hardware.Vendor(), " ", kTypes.at(hardware.Type())),
          emulated, devices[index]};
}

/// Throws what it lacks.
Target findTarget(const std::string& provider, int index) {
  environment();  // Providers log while they are set up.
  try {
    if (provider == "webgpu") return findWebGpu(index);
    if (provider == "cuda" || provider == "tensorrt") return findNvidia(provider, index);
    if (provider == "migraphx") return findMiGraphX(index);
    if (provider == "qnn")
      return findPlugin(provider, index, "onnxruntime_qnn/libonnxruntime_providers_qnn.so");
    if (provider == "openvino")
      return findPlugin(provider, index,
                        "onnxruntime_ep_openvino/libonnxruntime_providers_openvino_plugin.so");
  } catch (const Ort::Exception& error) {
    fail("its provider does not load: ", causeOf(error));
  }
  if (!isBuiltIn(provider)) fail("ONNX Runtime has no such provider");
  return {provider, index, "In the runtime"};
}

std::vector<std::string> providersFor(const std::string& kind) {
  std::vector<std::string> providers;
  const auto addIf = [&](bool wanted, const char* provider) {
    if (wanted) providers.emplace_back(provider);
  };
  const bool gpu = kind == "gpu";
  // TensorRT takes minutes to start, so it must have been asked for.
  addIf(gpu && isAdded("tensorrt"), "tensorrt");
  for (const char* provider : {"cuda", "migraphx"})
    addIf((gpu || kind == "auto") && isBuiltIn(provider), provider);
  addIf(gpu && isAdded("openvino"), "openvino");
  addIf(gpu, "webgpu");
  addIf(kind == "npu", "qnn");
  addIf(kind == "npu" && isBuiltIn("vitisai"), "vitisai");
  addIf(providers.empty() && kind != "auto", kind.c_str());
  return providers;
}

}  // namespace

bool Target::isNpu() const {
  return provider == "qnn" ||
         (plugin != nullptr && plugin.Device().Type() == OrtHardwareDeviceType_NPU);
}

std::string Target::name() const {
  return provider == "cpu" ? provider : concat(provider, ":", index);
}

std::string Target::memoryName() const {
  if (memory == nullptr) return {};
  return concat(provider == "tensorrt" ? "cuda" : provider, ":", index);
}

std::string shortName(std::string provider) {
  provider.resize(std::min(provider.size(), provider.find("ExecutionProvider")));
  for (char& letter : provider) letter = static_cast<char>(std::tolower(letter));
  return provider;
}

std::vector<Target> targetsFor(const Device& device) {
  environment();
  if (device.kind == "cpu") return {Target{}};
  std::vector<Target> targets;
  std::string lacks;
  for (const std::string& provider : providersFor(device.kind)) {
    try {
      Target target = findTarget(provider, device.index);
      if (device.kind == "gpu" && provider == "openvino" &&
          target.plugin.Device().Type() != OrtHardwareDeviceType_GPU)
        fail("its provider finds no such GPU");
      targets.push_back(std::move(target));
    } catch (const Error& error) {
      lacks += concat(lacks.empty() ? "" : "; ", provider == device.kind ? "" : provider + ": ",
                      error.what());
    }
  }
  if (device.kind == "auto") targets.emplace_back();
  if (targets.empty()) fail("no device '", device.kind, "' here: ", lacks);
  return targets;
}

std::vector<DeviceState> describeTargets() {
  environment();
  std::vector<std::string> providers(kAddable.begin(), kAddable.end());
  for (const std::string& name : Ort::GetAvailableProviders()) {
    const std::string provider = shortName(name);
    if (provider != "cpu" && isBuiltIn(provider) && std::ranges::count(providers, provider) == 0)
      providers.push_back(provider);
  }
  std::vector<DeviceState> states{{"cpu"}};
  for (const std::string& provider : providers) {
    for (int index = 0;; ++index) {
      try {
        const Target target = findTarget(provider, index);
        states.push_back({target.name(), target.description});
        // The others cannot count their devices.
        if (target.plugin == nullptr && target.memory == nullptr) break;
      } catch (const Error& error) {
        if (index == 0) states.push_back({provider, error.what(), false});
        break;
      }
    }
  }
  return states;
}

}  // namespace vidette::onnxruntime
