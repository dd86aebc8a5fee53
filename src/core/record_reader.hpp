#pragma once

#include <string_view>

#include "util/json_value.hpp"
#include "vidette/scene.hpp"

namespace vidette {

/// A result record as a scene, without its bulk data.
Scene readRecord(std::string_view line);

Extra extraFrom(const JsonValue& json);

}  // namespace vidette
