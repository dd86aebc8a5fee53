#pragma once

#include <chrono>
#include <string>

#include "vidette/job.hpp"

namespace vidette {

/// How a live source is read.
struct LiveSettings {
  unsigned timeoutMs = 5000;
  unsigned pollMs = 0;  ///< The location gives one picture, and is asked this often. 0 is never.
  bool sound = true;
  std::string caFile{};
  std::string fingerprint{};

  /// Throws UsageError for settings that cannot be right.
  static LiveSettings of(const Source& source);

  std::chrono::milliseconds timeout() const { return std::chrono::milliseconds(timeoutMs); }
};

}  // namespace vidette
