#include "backends/onnxruntime/providers.hpp"

#include <algorithm>
#include <cctype>
#include <unordered_map>

#include "util/fail.hpp"

namespace vidette::onnxruntime {
namespace {

using Options = std::unordered_map<std::string, std::string>;

std::string shortName(std::string name) {
  name.resize(std::min(name.size(), name.find("ExecutionProvider")));
  for (char& letter : name) letter = static_cast<char>(std::tolower(letter));
  return name;
}

void appendProvider(Ort::SessionOptions& session, const std::string& provider, int index,
                    Options options) {
  if (provider == "cuda" || provider == "tensorrt" || provider == "migraphx") {
    options.emplace("device_id", std::to_string(index));
  }
  if (provider == "qnn") options.emplace("backend_type", "htp");

  if (provider == "cuda") {
    Ort::CUDAProviderOptions cuda;
    cuda.Update(options);
    session.AppendExecutionProvider_CUDA_V2(*cuda);
  } else if (provider == "tensorrt") {
    Ort::TensorRTProviderOptions tensorRt;
    tensorRt.Update(options);
    session.AppendExecutionProvider_TensorRT_V2(*tensorRt);
    appendProvider(session, "cuda", index, {});  // For the nodes that TensorRT leaves.
  } else {
    for (const std::string& name : Ort::GetAvailableProviders()) {
      if (shortName(name) == provider) session.AppendExecutionProvider(name, options);
    }
  }
}

}  // namespace

std::vector<std::string> availableProviders() {
  std::vector<std::string> names;
  for (const std::string& name : Ort::GetAvailableProviders()) {
    // This one only calls a web service, and would leave every node on the CPU.
    if (shortName(name) != "azure") names.push_back(shortName(name));
  }
  return names;
}

std::vector<std::string> providersFor(const Device& device) {
  std::vector<std::string> wanted{device.kind};
  if (device.kind == "auto") wanted = {"cuda", "migraphx", "cpu"};
  if (device.kind == "gpu") wanted = {"cuda", "migraphx"};
  if (device.kind == "npu") wanted = {"qnn", "vitisai"};

  const std::vector<std::string> available = availableProviders();
  std::erase_if(wanted,
                [&](const std::string& name) { return std::ranges::count(available, name) == 0; });
  if (wanted.empty()) {
    std::string names;
    for (const std::string& name : available) names += " " + name;
    fail("no device '", device.kind, "' here; this build of ONNX Runtime has:", names);
  }
  return wanted;
}

Ort::SessionOptions sessionOptions(const std::string& provider, const LoadOptions& options) {
  Ort::SessionOptions session;
  session.SetIntraOpNumThreads(options.threads);
  session.SetInterOpNumThreads(1);
  if (options.compiled) session.SetGraphOptimizationLevel(ORT_DISABLE_ALL);
  // Idle threads must leave their cores to the video decoder.
  session.AddConfigEntry("session.force_spinning_stop", "1");

  Options providerOptions;
  if (const char* precision = nameOf(options.precision); options.precision != Precision::Fp32) {
    if (provider != "tensorrt" && provider != "migraphx")
      fail("the ", provider, " provider has no ", precision, " mode");
    providerOptions[concat(provider == "tensorrt" ? "trt" : provider, "_", precision, "_enable")] =
        "1";
  }
  for (const auto& [key, value] : options.runtimeOptions) {
    // The runtime's own keys all have a dot, as in "session.set_denormal_as_zero".
    if (key.find('.') != std::string::npos) {
      session.AddConfigEntry(key.c_str(), value.c_str());
    } else if (provider == "cpu") {
      fail("the CPU provider has no option '", key, "'; session options look like session.NAME");
    } else {
      providerOptions[key] = value;
    }
  }
  if (provider != "cpu") appendProvider(session, provider, options.device.index, providerOptions);
  return session;
}

}  // namespace vidette::onnxruntime
