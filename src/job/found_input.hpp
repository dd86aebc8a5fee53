#pragma once

#include <filesystem>

#include "job/inputs.hpp"

// The steps of planning a job's inputs.

namespace vidette {

/// An input, and its name below the folder that it was found in.
struct Found {
  Input input;
  std::filesystem::path name;
  bool joins = false;  ///< It is added to a job whose other sources may share its outputs.
};

inline bool isFolder(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored);
}

/// Adds the inputs that a source stands for.
void expand(const Source& source, const Outputs& outputs, std::vector<Found>& found);

/// Gives each input the paths of the outputs that are its alone.
void nameOutputs(std::vector<Found>& found);

}  // namespace vidette
