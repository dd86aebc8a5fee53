#pragma once

#include <filesystem>

#include "core/labels.hpp"
#include "util/json_value.hpp"

namespace vidette {

/// Reads class names in any form that docs/models.md lists, judged by the content. The name
/// of a built-in list stands for that, unless it is a file.
Labels readLabels(const std::filesystem::path& path);
Labels parseLabels(const std::string& text, const std::string& origin);

/// Reads a list of names, an object from ids to names, or a list of {id, label, color}.
Labels labelsFrom(const JsonValue& json);

}  // namespace vidette
