#pragma once

#include <stdexcept>

#include "vidette/export.h"

namespace vidette {

/// A failure. The message says what was found, what was expected and what to do.
class VIDETTE_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Invalid arguments or options, such as an output that would overwrite an input.
class VIDETTE_API UsageError : public Error {
 public:
  using Error::Error;
};

}  // namespace vidette
