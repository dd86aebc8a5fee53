#pragma once

#include <filesystem>

#include "backends/backend.hpp"
#include "model/description.hpp"
#include "model/readers/json.hpp"

// Each reader offers what one kind of file says about a model.

namespace vidette {

/// Whether a JSON file is a model-info, and not something else that shares the model's name.
bool isModelInfo(const JsonValue& json);
void readModelInfo(const JsonValue& json, const std::filesystem::path& path, Description& facts);

/// Reads config.json and preprocessor_config.json from a folder, where they exist.
void readHuggingFace(const std::filesystem::path& folder, Description& facts);

void readUltralytics(const KeyValues& metadata, const std::string& origin, Description& facts);

/// Reads a list of names, or an object from ids to names.
Labels labelsFrom(const JsonValue& json);

/// Reads a normalisation whose absent parts are 1/255, 0 and 1.
Normalization normalizationFrom(const JsonValue& scale, const JsonValue& mean,
                                const JsonValue& deviation);

}  // namespace vidette
