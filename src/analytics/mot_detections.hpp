#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <vector>

#include "vidette/scene.hpp"

namespace vidette {

/// Reads a MOTChallenge detection file: frame, id, x, y, width, height, score on each line.
/// Gives the boxes by frame number. Errors name the line.
std::map<std::int64_t, std::vector<Object>> readMotDetections(const std::filesystem::path& path);

}  // namespace vidette
