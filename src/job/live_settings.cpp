#include "job/live_settings.hpp"

#include <cmath>

#include "job/checks.hpp"

namespace vidette {

LiveSettings LiveSettings::of(const Source& source) {
  checkSource(source);
  return {.timeoutMs = static_cast<unsigned>(std::lround(1000 * source.timeoutSeconds)),
          .pollMs = static_cast<unsigned>(std::lround(1000 * source.pollSeconds)),
          .sound = source.sound,
          .caFile = source.caFile,
          .fingerprint = source.fingerprint};
}

}  // namespace vidette
