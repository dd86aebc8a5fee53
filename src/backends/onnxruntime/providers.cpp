#include "backends/onnxruntime/providers.hpp"

#include <array>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "util/fail.hpp"

namespace vidette::onnxruntime {
namespace {

using Options = std::unordered_map<std::string, std::string>;

/// Empty if there is to be none.
std::string engineCacheFor(const Target& target, const LoadOptions& options) {
  if (options.cacheStem.empty()) return {};
  const std::string folder = concat(options.cacheStem, "-", target.provider, target.index, "-",
                                    nameOf(options.precision), "-", runtime().GetVersionString());
  std::error_code failed;
  std::filesystem::create_directories(folder, failed);
  return failed ? "" : folder;
}

void checkPrecision(const Target& target, Precision precision) {
  const std::string& provider = target.provider;
  const bool hasBoth = provider == "tensorrt" || provider == "migraphx" ||
                       (provider == "openvino" && target.plugin != nullptr);
  const bool hasHalf = hasBoth || provider == "qnn" || followsGraphTypes(target);
  if (precision != Precision::Fp32 && !(precision == Precision::Fp16 ? hasHalf : hasBoth))
    fail("the ", provider, " provider has no ", nameOf(precision), " mode");
}

Options openVinoOptions(const Target& target, const LoadOptions& options) {
  constexpr std::array kHints{"f32", "bf16", "f16"};
  nlohmann::json properties = nlohmann::json::object();
  if (!target.isNpu())
    properties["INFERENCE_PRECISION_HINT"] = kHints.at(static_cast<std::size_t>(options.precision));
  if (const std::string cache = engineCacheFor(target, options); !cache.empty())
    properties["CACHE_DIR"] = cache;
  constexpr std::array kDevices{"CPU", "GPU", "NPU"};
  const nlohmann::json config{{kDevices.at(target.plugin.Device().Type()), properties}};
  return {{"load_config", config.dump()}};
}

Options usualOptions(const Target& target, const LoadOptions& options) {
  const std::string& provider = target.provider;
  const std::string index = std::to_string(target.index);
  const bool full = options.precision == Precision::Fp32;
  if (provider == "webgpu" && target.plugin != nullptr) return {{"adapterIndex", index}};
  if (provider == "openvino" && target.plugin != nullptr) return openVinoOptions(target, options);
  // The exhaustive search, which is the default, takes seconds for each shape.
  if (provider == "cuda")
    return {{"device_id", index}, {"cudnn_conv_algo_search", "HEURISTIC"}, {"use_tf32", "0"}};
  if (provider == "qnn" && !options.runtimeOptions.contains("backend_path"))
    return {{"backend_type", "htp"}};
  if (provider != "tensorrt" && provider != "migraphx") return {};

  Options chosen{{"device_id", index}};
  const std::string prefix = provider == "tensorrt" ? "trt" : provider;
  if (!full) chosen[concat(prefix, "_", nameOf(options.precision), "_enable")] = "1";
  // TensorRT has no other switch against computing in TF32.
  if (full && prefix == "trt") setenv("NVIDIA_TF32_OVERRIDE", "0", 0);  // NOLINT(*-mt-unsafe)
  const std::string cache = engineCacheFor(target, options);
  if (cache.empty()) return chosen;
  if (prefix == "trt") {
    chosen.insert({{"trt_engine_cache_enable", "1"},
                   {"trt_engine_cache_path", cache},
                   {"trt_timing_cache_enable", "1"},
                   {"trt_timing_cache_path", cache}});
  } else {
    chosen["migraphx_model_cache_dir"] = cache;
  }
  return chosen;
}

void appendProvider(Ort::SessionOptions& session, const Target& target, const Options& options) {
  if (target.plugin != nullptr) {
    session.AppendExecutionProvider_V2(environment(), {target.plugin}, options);
  } else if (target.provider == "cuda") {
    Ort::CUDAProviderOptions cuda;
    cuda.Update(options);
    session.AppendExecutionProvider_CUDA_V2(*cuda);
  } else if (target.provider == "tensorrt") {
    Ort::TensorRTProviderOptions tensorRt;
    tensorRt.Update(options);
    session.AppendExecutionProvider_TensorRT_V2(*tensorRt);
    const Target cuda{"cuda", target.index};  // For the nodes that TensorRT leaves.
    appendProvider(session, cuda, usualOptions(cuda, {}));
  } else {
    for (const std::string& name : Ort::GetAvailableProviders()) {
      if (shortName(name) == target.provider) session.AppendExecutionProvider(name, options);
    }
  }
}

}  // namespace

bool followsGraphTypes(const Target& target) {
  return target.provider == "webgpu" || target.provider == "cuda";
}

bool storesContext(const Target& target) {
  return target.provider == "qnn" || target.provider == "openvino";
}

Ort::SessionOptions sessionOptions(const Target& target, const LoadOptions& options) {
  checkPrecision(target, options.precision);
  const bool onCpu = target.provider == "cpu";
  Ort::SessionOptions session;
  session.SetIntraOpNumThreads(options.threads);
  session.SetInterOpNumThreads(1);
  if (options.compiled && onCpu) session.SetGraphOptimizationLevel(ORT_DISABLE_ALL);
  // Idle threads must leave their cores to the video decoder.
  session.AddConfigEntry("session.force_spinning_stop", "1");

  Options providerOptions = usualOptions(target, options);
  for (const auto& [key, value] : options.runtimeOptions) {
    // The runtime's own keys all have a dot, as in "session.set_denormal_as_zero".
    if (key.find('.') != std::string::npos) {
      session.AddConfigEntry(key.c_str(), value.c_str());
    } else if (onCpu) {
      fail("the CPU provider has no option '", key, "'; session options look like session.NAME");
    } else {
      providerOptions[key] = value;
    }
  }
  if (onCpu) return session;
#if ORT_API_VERSION >= 24
  session.AddConfigEntry("session.record_ep_graph_assignment_info", "1");
#else
  if (target.provider == "qnn") session.AddConfigEntry("session.disable_cpu_ep_fallback", "1");
#endif
  appendProvider(session, target, providerOptions);
  return session;
}

}  // namespace vidette::onnxruntime
