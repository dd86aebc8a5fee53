#pragma once

#include "job/inputs.hpp"

namespace vidette {

/// A job for this input alone, with the id and the outputs that it has in the whole.
Job jobFor(const Input& input);

}  // namespace vidette
