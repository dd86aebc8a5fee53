#include "model/load_failure.hpp"

#include "model/model_file.hpp"
#include "model/readers/readers.hpp"
#include "util/fail.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

std::string needsOperators(const std::vector<std::string>& names) {
  if (std::ranges::count(names, "edgetpu-custom-op") > 0)
    return "It was compiled for the Edge TPU. Give the .tflite file that it was compiled from.";
  return concat("It needs the custom operator ", join(names, " and "),
                ", which no backend has. Export it without that, such as before its "
                "post-processing.");
}

/// Empty unless it is one that a runtime's words would not make plain.
std::string causeOf(const std::filesystem::path& file, const std::string& reasons) {
  if (reasons.find("no device") != std::string::npos) return {};
  if (formatOf(file) == ModelFormat::Tflite) {
    const std::vector<std::string> names = customOperatorsOf(file);
    return names.empty() ? "" : needsOperators(names);
  }
  if (formatOf(file) == ModelFormat::Onnx || file.extension() == ".xml") {
    for (const std::filesystem::path& weights : weightFilesOf(file)) {
      if (weights.extension() != ".pdiparams" && !std::filesystem::exists(weights))
        return "Its weights are in " + validUtf8(weights.string()) + ", which is missing.";
    }
  }
  // ONNX Runtime says "Fatal error: DOMAIN:NAME(-1) is not a registered function/op".
  if (const std::size_t end = reasons.find("(-1) is not a registered"); end != std::string::npos) {
    const std::size_t start = reasons.rfind(' ', end) + 1;
    return needsOperators({reasons.substr(start, end - start)});
  }
  if (reasons.find("Missing opset") != std::string::npos)
    return "It names no operator set, so it is cut short, or from before ONNX 1.0. Export it "
           "again. " +
           reasons;
  return {};
}

}  // namespace

void refuseUnloadable(const std::filesystem::path& file, const std::vector<std::string>& reasons) {
  const std::string all = join(reasons, " | ");
  const std::string cause = causeOf(file, all);
  fail("cannot load ", file.string(), ". ", cause.empty() ? all : cause);
}

}  // namespace vidette
