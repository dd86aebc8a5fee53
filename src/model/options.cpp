#include "model/options.hpp"

#include <filesystem>

namespace vidette {

std::vector<std::string> differences(const ModelOptions& a, const ModelOptions& b) {
  std::vector<std::string> names;
  const auto compare = [&](const char* name, auto member) {
    if (a.*member != b.*member) names.emplace_back(name);
  };
  const auto compareFile = [&](const char* name, auto member) {
    std::error_code missing;
    if (!std::filesystem::equivalent(a.*member, b.*member, missing)) compare(name, member);
  };
  compareFile("model", &ModelOptions::model);
  compareFile("model-info", &ModelOptions::modelInfo);
  compareFile("labels", &ModelOptions::labels);
  compare("classes", &ModelOptions::classes);
  compare("confidence-threshold", &ModelOptions::confidence);
  compare("nms-threshold", &ModelOptions::nmsThreshold);
  compare("results", &ModelOptions::results);
  compare("backend", &ModelOptions::backend);
  compare("device", &ModelOptions::device);
  compare("backend-options", &ModelOptions::backendOptions);
  compare("batch-size", &ModelOptions::batchSize);
  compare("batch-timeout", &ModelOptions::batchTimeoutMs);
  compare("workers", &ModelOptions::workers);
  compare("threads", &ModelOptions::threads);
  compare("input-shape", &ModelOptions::inputShape);
  compare("low-latency", &ModelOptions::lowLatency);
  compare("module", &ModelOptions::module);
  compareFile("settings", &ModelOptions::settings);
  compare("alphabet", &ModelOptions::alphabet);
  compare("pattern", &ModelOptions::pattern);
  compareFile("gallery", &ModelOptions::gallery);
  compare("kind of input or output", &ModelOptions::undecoded);
  return names;
}

}  // namespace vidette
