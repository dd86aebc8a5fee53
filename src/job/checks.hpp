#pragma once

#include "job/source_settings.hpp"

// Each throws UsageError for what cannot be right. None reads a file.

namespace vidette {

inline constexpr std::size_t kMaxStages = 16;

void checkStages(const std::vector<Stage>& stages);
void checkSource(const Source& source);
/// `pruned` says that the source has turned something off, which may leave other options idle.
void checkSettings(const SourceSettings& settings, bool pruned);

void checkPushUrl(const std::string& text);
void checkServedPath(const std::string& path);

}  // namespace vidette
