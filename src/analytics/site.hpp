#pragma once

#include "vidette/geometry.hpp"
#include "vidette/job.hpp"

namespace vidette {

inline constexpr double kMaxSeconds = 366.0 * 86400;
inline constexpr std::size_t kMaxOfAKind = 64;

/// Whether it has more than areas to ignore.
bool needsTracks(const Site& site);
bool isEmpty(const Site& site);
Site combined(Site site, const Site& more);

/// Nothing for a rule that is to have no clip.
std::optional<ClipLength> clipLengthOf(const Rule& rule);
/// The classes that it names, each list with its user, such as "the line 'gate'".
std::vector<std::pair<std::string, std::vector<std::string>>> classesNamedBy(const Site& site);

// Each throws UsageError for one that cannot be right.
void check(const Site& site);
void checkZone(const Zone& zone, bool line);
void checkRule(const Rule& rule, const Site& site);

/// What is odd about its shapes in a picture of this size, a sentence each.
std::vector<std::string> doubtsAbout(const Site& site, Size frame);

}  // namespace vidette
