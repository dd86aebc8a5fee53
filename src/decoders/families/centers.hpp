#pragma once

#include "decoders/common/family_match.hpp"

namespace vidette {

/// Qualcomm's person and foot detector, which has a box for each class at each cell.
FamilyMatch matchQpd(const Evidence& evidence);

}  // namespace vidette
