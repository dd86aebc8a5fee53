#pragma once

#include "core/image_view.hpp"
#include "model/description.hpp"
#include "util/notice.hpp"
#include "vidette/image.hpp"

namespace vidette {

/// One way of settling what a model leaves open, and what it then gives.
struct Choice {
  Description facts{};
  std::string name{};
  std::string results{};
  bool doubtful = false;
  Image picture{};  ///< Small, with the results drawn.
};

/// Runs a picture through each plausible family, and each normalisation, channel order and way of
/// resizing that nothing states. The order is the same every time, and the first is the default.
std::vector<Choice> tryChoices(const Stage& stage, const ImageView& sample, const Notify& notify);

}  // namespace vidette
