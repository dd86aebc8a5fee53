#pragma once

#include "vidette/job.hpp"
#include "vidette/scene.hpp"

namespace vidette {

/// Whether an object has all that a rule wants it with, and nothing that it wants it without.
bool hasRightParts(const Rule& rule, const Object& object, const Scene& scene);

/// Times how long a condition has held, through a model's occasional mistake.
class RuleTimer {
 public:
  /// True while it has held for `neededNs`.
  bool observe(bool holds, std::int64_t nowNs, std::int64_t neededNs);
  void reset() { running_ = false; }
  std::int64_t sinceNs() const { return sinceNs_; }

 private:
  bool running_ = false;
  std::int64_t sinceNs_ = 0;
  std::int64_t lastNs_ = 0;
  std::int64_t doubtNs_ = 0;
};

}  // namespace vidette
