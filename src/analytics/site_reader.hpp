#pragma once

#include "util/yaml_value.hpp"
#include "vidette/job.hpp"

namespace vidette {

/// An Outline's text, from text, a list of numbers, or a list of pairs.
std::string pointsFrom(const YamlValue& value);
/// The same for each of a list. One polygon may stand for a list of itself.
std::vector<std::string> polygonsFrom(const YamlValue& value, std::size_t most);

/// The keys that describe a site, in a job file or in the `config` of vdtzones.
class SiteReader {
 public:
  /// They read into this object.
  std::vector<YamlValue::Field> fields();
  const Site& unchecked() const { return site_; }
  /// Rules may name the shapes of `around` too.
  Site finish(const Site& around = {}) const;

 private:
  Site site_;
  std::vector<YamlValue> rulePlaces_;
};

}  // namespace vidette
