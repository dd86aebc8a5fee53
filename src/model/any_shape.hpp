#pragma once

#include "model/model_info.hpp"

// Running a detector at the picture's aspect ratio, where its graph allows.

namespace vidette {

/// What a runtime loads for a model.
struct Graph {
  std::filesystem::path file{};
  /// For a copy that was rewritten to take smaller inputs: the original's size, and the step
  /// that its sides go by.
  Size size{};
  int step = 0;

  bool isCopy() const { return step > 0; }
};

/// 0x0 for "auto" and "native". Throws UsageError for anything else but WxH.
Size parseInputShape(const std::string& text);

/// Whether its results stay right if its letterbox is cut down.
bool mayTrim(const ModelInfo& info);

/// The step by which a network's sides can shrink, found by trying. 0 if they cannot.
int findTrimStep(Network& network, const ModelInfo& info);

/// The rewritten copies of fixed-size ONNX files, which are kept in the cache.
class GraphCopies {
 public:
  explicit GraphCopies(std::filesystem::path model);

  /// The copy, or the model itself if it can have none. Nothing if that is not known yet.
  std::optional<Graph> recall() const;

  /// Makes the copy, and checks it against the model's own answer. Throws if it could not try.
  Graph make(
      const ModelInfo& info,
      const std::function<std::unique_ptr<Network>(const std::filesystem::path&)>& load) const;

 private:
  std::filesystem::path model_;
  std::filesystem::path copy_;
  std::filesystem::path verdict_;
};

}  // namespace vidette
