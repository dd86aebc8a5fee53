#include "job/live_settings.hpp"

#include <cmath>

#include "util/fail.hpp"

namespace vidette {

LiveSettings LiveSettings::of(const Source& source) {
  const double timeoutMs = 1000 * source.timeoutSeconds;
  if (!(timeoutMs >= kLeastTimeoutMs && timeoutMs <= kMostTimeoutMs))
    fail<UsageError>("the timeout is ", source.timeoutSeconds,
                     " s; expected from 0.2 s to an hour");
  const double pollMs = 1000 * source.pollSeconds;
  if (pollMs != 0 && !(pollMs >= 10 && pollMs <= kMostPollMs))
    fail<UsageError>("the poll period is ", source.pollSeconds, " s; expected from 10 ms to a day");
  return {.timeoutMs = static_cast<unsigned>(std::lround(timeoutMs)),
          .pollMs = static_cast<unsigned>(std::lround(pollMs)),
          .sound = source.sound,
          .caFile = source.caFile,
          .fingerprint = source.fingerprint};
}

}  // namespace vidette
