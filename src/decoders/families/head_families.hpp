#pragma once

#include "decoders/families/families.hpp"

namespace vidette {

/// The detectors that are nothing but a row of data.
std::span<const Family> headFamilies();

}  // namespace vidette
