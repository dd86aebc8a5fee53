#pragma once

#include <filesystem>
#include <string>

namespace vidette {

struct Mount {
  std::string point{};  ///< Empty if it is unknown.
  std::string type{};

  bool isRemote() const;
};

/// The one that a path without links lies on.
Mount mountOf(const std::filesystem::path& path);

}  // namespace vidette
