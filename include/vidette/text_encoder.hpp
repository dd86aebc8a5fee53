#pragma once

#include <memory>
#include <string>
#include <vector>

#include "vidette/error.hpp"

namespace vidette {

/// The text encoder of a model such as siglip-base. Any thread may use it.
class VIDETTE_API TextEncoder {
 public:
  /// The folder of the model, which has text.onnx and the files of its tokenizer.
  explicit TextEncoder(const std::string& folder);
  ~TextEncoder();
  TextEncoder(const TextEncoder&) = delete;
  TextEncoder& operator=(const TextEncoder&) = delete;

  /// Throws UsageError for a text without words, or one that is too long.
  std::vector<float> embed(const std::string& text) const;

 private:
  struct Impl;

  std::unique_ptr<Impl> impl_;
};

}  // namespace vidette
