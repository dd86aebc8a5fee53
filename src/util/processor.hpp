#pragma once

#include <string>

namespace vidette {

/// The cores that this process may use, after its affinity and its container's quota.
int usableCores();

/// Names the vector instructions of this processor, for comparing it with another.
std::string instructionSets();

}  // namespace vidette
