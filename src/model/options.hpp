#pragma once

#include <optional>
#include <string>
#include <vector>

namespace vidette {

/// Everything that a user can set about a model. Users of one instance must agree on all of it.
struct ModelOptions {
  std::string model{};  ///< A file, or a name in the catalog.
  std::string modelInfo{};
  std::string labels{};
  std::vector<std::string> classes{};  ///< Names or ids. Empty means all.
  std::optional<float> confidence{};   ///< Unset, these come from the model's description.
  std::optional<float> nmsThreshold{};
  unsigned results = 0;
  std::string backend = "auto";
  std::string device = "auto";
  std::vector<std::string> backendOptions{};  ///< Each KEY=VALUE.
  unsigned batchSize = 1;
  unsigned batchTimeoutMs = 20;
  unsigned workers = 0;  ///< 0 chooses, as it does for threads.
  unsigned threads = 0;
  std::string module{};
  std::string settings{};
  std::string alphabet{};
  std::string pattern{};
  std::string gallery{};
  /// Give the outputs as they are. The model need not be of any known family.
  bool undecoded = false;
  std::string inputShape = "auto";  ///< Or "native", or WxH.
  bool lowLatency = false;          ///< One frame soon matters more than many frames.
};

/// The names of the properties in which two sets of options differ.
std::vector<std::string> differences(const ModelOptions& a, const ModelOptions& b);

}  // namespace vidette
