#pragma once

#include <filesystem>
#include <functional>
#include <mutex>

#include "vidette/session.hpp"

namespace vidette::nvr {

/// The half of a SigLIP model that embeds words. Any thread may use it.
class TextEncoder {
 public:
  /// The folder has text.onnx and spiece.model.
  explicit TextEncoder(const std::filesystem::path& folder);

  std::vector<float> embed(const std::string& text);

 private:
  std::function<std::vector<int>(const std::string&)> tokenize_;
  std::mutex mutex_;
  Session session_;
};

}  // namespace vidette::nvr
