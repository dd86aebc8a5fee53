#pragma once

#include <string>
#include <string_view>

#include "vidette/export.h"

namespace vidette {

/// Quotes a text where CSV needs it, and keeps a spreadsheet from running it as a formula.
VIDETTE_API std::string csvCell(std::string_view text);

}  // namespace vidette
