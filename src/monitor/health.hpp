#pragma once

#include "monitor/metrics.hpp"

namespace vidette {

struct Health {
  /// False if no live source gives results, or if one that sends frames has given none for a while.
  bool working = true;
  std::string json{};  ///< Its status is ok, degraded or down, and it says why.
};

Health healthOf(const JobReadings& job);

}  // namespace vidette
