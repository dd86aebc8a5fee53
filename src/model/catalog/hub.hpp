#pragma once

#include <filesystem>
#include <string_view>

#include "util/notice.hpp"

namespace vidette {

inline constexpr std::string_view kHubPrefix = "hf:";

/// The cached file for "hf:OWNER/REPO[@REVISION][/FILE]", downloaded with its configs if need be.
/// Once cached, a name keeps its weights and needs no network.
std::filesystem::path fetchFromHub(std::string_view name, const Notify& notify);

}  // namespace vidette
