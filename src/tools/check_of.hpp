#pragma once

#include <functional>

#include "vidette/tools.hpp"

namespace vidette {

/// Good with what `describe` returns, or Limited with what it throws.
inline Check checkOf(const std::string& subject, const std::function<std::string()>& describe) {
  try {
    return {Check::Status::Good, subject, describe()};
  } catch (const std::exception& error) {
    return {Check::Status::Limited, subject, error.what()};
  }
}

}  // namespace vidette
