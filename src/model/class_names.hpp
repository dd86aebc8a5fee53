#pragma once

#include "model/recognize.hpp"

namespace vidette {

/// The names of a recognised model's classes, by the ids that it gives. Labels may lie in `folder`.
/// Throws if the description's do not suit it.
Labels settleLabels(const Recognition& found, const std::filesystem::path& folder,
                    Description& facts, std::vector<std::string>& assumptions);

}  // namespace vidette
