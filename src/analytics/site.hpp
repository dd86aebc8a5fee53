#pragma once

#include <functional>

#include "util/yaml_value.hpp"
#include "vidette/job.hpp"

namespace vidette {

inline constexpr double kMaxSeconds = 366.0 * 86400;

bool isEmpty(const Site& site);
Site combined(Site site, const Site& more);
/// Throws UsageError for a site that cannot be right.
void check(const Site& site);

/// An Outline's text, from text, a list of numbers, or a list of pairs.
std::string pointsFrom(const YamlValue& value);

/// The keys that describe a site, in a job file or in the `config` of vdtzones.
class SiteReader {
 public:
  /// They read into this object.
  std::vector<YamlValue::Field> fields();
  const Site& unchecked() const { return site_; }
  /// Rules may name the zones of `around` too.
  Site finish(const Site& around = {}) const;

 private:
  Site site_;
  std::vector<YamlValue> rulePlaces_;
};

}  // namespace vidette
