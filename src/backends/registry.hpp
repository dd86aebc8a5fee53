#pragma once

#include <span>
#include <string_view>

#include "backends/backend.hpp"

namespace vidette {

/// The backends that this version knows, whether or not they are installed.
std::span<const std::string_view> backendNames();

/// Ours for what GstInference calls a backend, such as tensorflow. Any other name stays.
std::string_view ownBackendName(std::string_view name);

/// Throws UsageError for a name that is not one of those.
void requireBackendName(std::string_view name);

/// Loads a backend's library once. Throws, naming the missing file, if it cannot.
Backend& backendNamed(std::string_view name);

KeyValues parseBackendOptions(const std::vector<std::string>& options);

/// Reads "auto", "cpu", "gpu:1", a provider's name, or a bare index, which means a GPU.
Device parseDevice(std::string_view text);
Precision parsePrecision(std::string_view text);

}  // namespace vidette
