#pragma once

#include <string_view>

#include "core/labels.hpp"

namespace vidette {

/// Collects the labels of a file that states ids.
class LabelsById {
 public:
  explicit LabelsById(std::string origin) : origin_(std::move(origin)) {}

  /// The id is decimal or 0x hex. The colour is RRGGBBAA or RRGGBB in hex, or empty.
  void add(std::string_view id, std::string_view name, std::string_view color);
  Labels finish() &&;

 private:
  std::string origin_;
  Labels labels_;
};

/// The forms that are lines of text: plain names, numbered names, a table with a header,
/// TensorFlow's label map, and serialised GStreamer structures.
Labels parseLabelText(std::string_view text, const std::string& origin);

}  // namespace vidette
