#pragma once

#include <memory>
#include <vector>

#include "preprocess/placement.hpp"

namespace vidette {

struct Plan;

/// Turns pictures into a model's input in one pass. Use one per thread.
class Preprocessor {
 public:
  /// Throws if the spec's type is not float32, float16, uint8 or int8.
  explicit Preprocessor(const PreprocessSpec& spec);
  ~Preprocessor();
  Preprocessor(const Preprocessor&) = delete;
  Preprocessor& operator=(const Preprocessor&) = delete;

  /// Writes the padding of one batch item. It lasts for as long as the placement stays the same.
  void writePadding(const Placement& placement, void* item) const;
  /// Writes the picture into one batch item.
  void writeContent(const ImageView& image, const Placement& placement, void* item);

 private:
  void writeFromDevice(const ImageView& image, const Placement& placement, void* item);
  const Plan& planFor(const ImageView& image, const Placement& placement);

  PreprocessSpec spec_;
  std::vector<std::unique_ptr<Plan>> plans_;  ///< The most recently used first.
  std::vector<float> scratch_;
  std::vector<std::uint8_t> resampled_;
};

}  // namespace vidette
