#pragma once

#include <filesystem>

#include "core/labels.hpp"

namespace vidette {

/// The prompts as classes. Throws UsageError for one that is empty or comes twice.
Labels labelsOfPrompts(const std::vector<std::string>& prompts);

/// Whether a model has its half for text beside it.
bool readsText(const std::filesystem::path& model);

/// A unit vector for each name, and an empty one for an id without. They are kept in the cache, so
/// the half for text is loaded only for new words.
std::vector<std::vector<float>> embedPrompts(const std::filesystem::path& model,
                                             const Labels& prompts);

}  // namespace vidette
