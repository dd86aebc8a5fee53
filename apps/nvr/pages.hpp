#pragma once

#include <map>
#include <string>
#include <string_view>

namespace vidette::nvr {

/// The files of web/, by name.
std::map<std::string, std::string_view> pages();

}  // namespace vidette::nvr
