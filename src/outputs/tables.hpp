#pragma once

#include <string>
#include <string_view>

#include "vidette/csv.hpp"
#include "vidette/scene.hpp"

// Scenes as rows of text, in upright pixels. Every row ends in a newline.

namespace vidette {

std::string_view csvHeader();
/// A row for each object, children too, and one without a box for each class of the frame.
std::string csvRows(const Scene& scene);
/// The same rows, cut off after so many cells.
std::string firstColumnsOf(std::string_view rows, std::size_t count);

/// MOTChallenge rows. With `tracked`, objects without an id are left out; else every id is -1.
std::string motRows(const Scene& scene, std::int64_t frame, bool tracked);

}  // namespace vidette
