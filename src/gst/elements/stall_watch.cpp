#include "gst/elements/stall_watch.hpp"

#include "core/retry.hpp"

namespace vidette {

StallWatch::StallWatch(std::chrono::seconds patience, std::function<void()> onStall)
    : thread_([this, patience, onStall = std::move(onStall)](const std::stop_token& stop) {
        constexpr std::chrono::seconds kTick{1};
        // Counted in ticks, so that time for which the process was suspended does not count.
        for (std::chrono::seconds quiet{0}; quiet < patience;) {
          if (!sleepFor(stop, kTick)) return;
          quiet = alive_.exchange(false) ? std::chrono::seconds{0} : quiet + kTick;
        }
        onStall();
      }) {}

}  // namespace vidette
