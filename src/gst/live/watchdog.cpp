#include "gst/live/watchdog.hpp"

#include <algorithm>
#include <utility>

#include "util/fail.hpp"

namespace vidette {
namespace {

using std::chrono::milliseconds;

/// Whether the latest tick took `time` past `limit`.
bool justPassed(milliseconds time, milliseconds limit, milliseconds elapsed) {
  return time > limit && time - elapsed <= limit;
}

}  // namespace

milliseconds Watchdog::step() const {
  constexpr milliseconds kLeast{50};
  return framed_ && silent_ == milliseconds{0}
             ? std::clamp<milliseconds>(attempt_.settings.timeout() / 20, kLeast, 5 * kLeast)
             : kLeast;
}

void Watchdog::tick(const Signs& seen, std::chrono::milliseconds patience) {
  const std::chrono::milliseconds timeout = attempt_.settings.timeout();
  const milliseconds elapsed = step();
  const bool alive = seen.data || seen.frames;
  if (alive && !std::exchange(heard_, true)) attempt_.onConnected();
  silent_ = alive || seen.answer ? std::chrono::milliseconds{0} : silent_ + elapsed;
  // A shared camera reports its own silence.
  if (!attempt_.location.shared.feed) {
    if (silent_ > patience)
      fail("no data received for ", std::chrono::duration<double>(silent_ - elapsed).count(), " s");
    if (!heard_ && attempt_.number == 0 && justPassed(silent_, timeout, elapsed))
      attempt_.report(Report::Note, "is slow to answer, and has given no frame yet");
  }
  watchFrames(seen, elapsed);
  if (framed_ && seen.awaitsSound && justPassed(mute_ += elapsed, timeout, elapsed))
    attempt_.report(Report::NoSound,
                    "the camera offers a sound track, but no readable audio has arrived");
}

void Watchdog::watchFrames(const Signs& seen, milliseconds elapsed) {
  // Connecting again would only start the wait for a keyframe anew.
  constexpr std::chrono::minutes kLongestKeyframeGap{5};
  const milliseconds timeout = attempt_.settings.timeout();
  const milliseconds patience = std::max<milliseconds>(timeout, std::chrono::seconds(30));
  if (seen.frames && !std::exchange(framed_, true) && !attempt_.soundFault.empty())
    attempt_.report(Report::NoSound, attempt_.soundFault);
  // Snapshots, and keyframes on their own, may be minutes apart.
  const bool flows = silent_ <= timeout;
  blind_ = seen.frames || !heard_ || (framed_ && !flows) ? milliseconds{0} : blind_ + elapsed;
  if (blind_ >
      (framed_ ? patience + timeout : std::max<milliseconds>(patience, kLongestKeyframeGap)))
    fail("data is arriving, but no ", wanted_);
  if (framed_ || !flows) return;
  if (justPassed(blind_, timeout, elapsed))
    attempt_.report(Report::Note, "sends data, but has given no frame yet: waiting for a keyframe");
  if (justPassed(blind_, patience, elapsed))
    attempt_.report(Report::Offline, concat("data is arriving, but no ", wanted_,
                                            ". Still waiting for a keyframe."));
}

}  // namespace vidette
