#include "vidette/devices.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "backends/registry.hpp"
#include "gst/support/initialize.hpp"
#include "media/parts.hpp"
#include "model/catalog/scripts.hpp"
#include "tools/check_of.hpp"
#include "tools/video_trials.hpp"
#include "util/fail.hpp"
#include "util/gpu_drivers.hpp"
#include "util/installation.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

struct ProviderPackages {
  const char* name;
  const char* download;
  const char* requirements;  ///< pip's arguments.
};

constexpr std::array kProviderPackages{
    ProviderPackages{"cuda", "1.5 GB", "onnxruntime-gpu[cuda,cudnn]==1.32.0"},
    ProviderPackages{"tensorrt", "5 GB",
                     "onnxruntime-gpu[cuda,cudnn]==1.32.0 tensorrt-cu13-libs==10.*"},
    ProviderPackages{"migraphx", "20 MB", "--no-deps onnxruntime-migraphx==1.27.1"},
    ProviderPackages{"qnn", "100 MB", "--no-deps onnxruntime-qnn==2.7.0"},
    ProviderPackages{"openvino", "50 MB", "--no-deps onnxruntime-ep-openvino==1.8.1"},
    ProviderPackages{"webgpu", "30 MB",
                     "--no-deps onnxruntime==1.32.0 onnxruntime-ep-webgpu==0.5.0"},
};

void listInference(const std::string& backend, std::vector<Check>& checks) {
  try {
    for (const DeviceState& device : backendNamed(backend).devices()) {
      if (device.name == "cpu") continue;
      checks.push_back({device.usable ? Check::Status::Good : Check::Status::Limited,
                        concat(backend, " ", device.name), device.detail});
    }
  } catch (const std::exception& error) {
    checks.push_back({Check::Status::Limited, backend, error.what()});
  }
}

}  // namespace

std::vector<Check> listDevices() {
  initializeGStreamer();
  std::vector<Check> checks{checkOf("drivers", [] {
    if (gpuNodes().empty())
      fail("no GPU driver found. A container needs --gpus or --device /dev/dri");
    return gpuNodes();
  })};
  for (const std::string_view backend : backendNames()) listInference(std::string(backend), checks);
  for (const auto& [kind, needs] :
       {std::pair("cuda", "NVIDIA's driver"),
        {"vaapi", "a driver such as intel-media-va-driver or mesa-va-drivers"},
        {"vulkan", "a Vulkan driver"}}) {
    checks.push_back(checkOf(concat("video ", kind), [&] {
      if (!requireMediaPart().hasHardware(kind)) fail("it needs ", needs);
      return "the device opens. 'vidette devices test' shows whether it has codecs";
    }));
  }
  checks.push_back(checkOf("shaders opengl", shaderRenderer));
  return checks;
}

void addDevice(const std::string& name, const NoteCallback& note) {
  const auto* packages = std::ranges::find(kProviderPackages, name, &ProviderPackages::name);
  if (packages == kProviderPackages.end()) {
    std::vector<std::string> names;
    for (const ProviderPackages& known : kProviderPackages) names.emplace_back(known.name);
    fail<UsageError>("there is no provider '", excerpt(name), "'; expected ", join(names));
  }
  const std::filesystem::path folder = devicesFolder() / name;
  const std::filesystem::path partial = concat(folder.string(), ".", getpid(), ".partial");
  note(concat("installing about ", packages->download, " into ", folder.string(),
              ". Delete that folder to remove it."));
  const std::vector<std::string_view> words = split(packages->requirements, ' ');
  try {
    installPackages({words.begin(), words.end()}, partial);
    std::filesystem::remove_all(folder);
    std::filesystem::rename(partial, folder);
  } catch (const std::runtime_error& error) {
    std::error_code absent;
    std::filesystem::remove_all(partial, absent);
    fail("cannot add ", name, ": ", error.what());
  }
}

}  // namespace vidette
