#pragma once

#include <string>
#include <vector>

#include "util/notice.hpp"

// The picture files that are the frames of one video.

namespace vidette {

/// Whether no file has this name, and it has a place for a number, as in "frames/%06d.jpg".
bool isFramePattern(const std::string& location);

/// The files that fit a pattern, by their numbers, or a folder's pictures, with "9" before "10".
/// Throws if there are none.
std::vector<std::string> framesAt(const std::string& location, const Notify& notify);

}  // namespace vidette
