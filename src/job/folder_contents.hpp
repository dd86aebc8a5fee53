#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "vidette/job.hpp"

namespace vidette {

struct FolderContents {
  std::vector<std::filesystem::path> inputs{};  ///< Sorted.
  std::vector<std::string> notes{};             ///< One for each kind of thing that is left out.
};

/// The videos, images and sound in a folder and below it, but for an earlier run's outputs. With
/// `picturesAreFrames`, a folder stands for its pictures. Throws if `folder` cannot be read.
FolderContents contentsOf(const std::filesystem::path& folder, const Outputs& outputs,
                          bool picturesAreFrames);

/// Such as "left out 7 hidden files: a, b, c, d, e and 2 more".
std::string leftOutNote(const std::vector<std::string>& paths, const char* one,
                        const char* several);

}  // namespace vidette
