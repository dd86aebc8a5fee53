#include "backends/registry.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "util/fail.hpp"
#include "util/installation.hpp"
#include "util/text.hpp"

namespace vidette {

std::span<const std::string_view> backendNames() {
  static constexpr std::array<std::string_view, 3> kNames{"onnxruntime", "litert", "openvino"};
  return kNames;
}

std::string_view ownBackendName(std::string_view name) {
  if (name == "tensorflow" || name == "onnxrt_openvino") return "openvino";
  if (name == "onnxrt") return "onnxruntime";
  return name == "tflite" ? "litert" : name;
}

void requireBackendName(std::string_view name) {
  const auto names = backendNames();
  if (std::ranges::find(names, name) == names.end()) {
    fail<UsageError>("there is no backend '", name, "'; expected auto, ",
                     join({names.begin(), names.end()}));
  }
}

Backend& backendNamed(std::string_view name) {
  requireBackendName(name);
  void* entry = symbolOfPart(concat("backend-", name), "vidette_backend_v1");
  Backend& backend = *reinterpret_cast<decltype(&vidette_backend_v1)>(entry)();
  backend.useAddedDevices(devicesFolder());
  return backend;
}

KeyValues parseBackendOptions(const std::vector<std::string>& options) {
  KeyValues parsed;
  for (const std::string& option : options) {
    const std::size_t equals = option.find('=');
    if (equals == 0 || equals == std::string::npos) {
      fail<UsageError>("found the backend option '", option, "'; expected KEY=VALUE");
    }
    parsed[option.substr(0, equals)] = option.substr(equals + 1);
  }
  return parsed;
}

Precision parsePrecision(std::string_view text) {
  for (const Precision precision : {Precision::Fp32, Precision::Bf16, Precision::Fp16}) {
    if (text == nameOf(precision)) return precision;
  }
  fail<UsageError>("the precision is '", excerpt(text), "'; expected fp32, bf16 or fp16");
}

Device parseDevice(std::string_view text) {
  if (text.empty()) return {};
  const bool bareIndex = text.find_first_not_of("0123456789") == std::string_view::npos;
  const std::size_t colon = text.find_first_of(":.");  // OpenVINO writes GPU.1.
  Device device{.kind = bareIndex ? "gpu" : lowercase(text.substr(0, colon))};
  if (!bareIndex && colon == std::string_view::npos) return device;

  const std::string_view index = bareIndex ? text : text.substr(colon + 1);
  const char* end = index.data() + index.size();
  const auto [stop, error] = std::from_chars(index.data(), end, device.index);
  if (error != std::errc() || stop != end || device.index < 0 || device.kind.empty()) {
    fail<UsageError>("cannot read the device '", text, "'; expected auto, cpu, gpu:0 or the like");
  }
  return device;
}

}  // namespace vidette
