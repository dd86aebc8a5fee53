#include "core/telemetry.hpp"

#include <ctime>

#include "core/timeline.hpp"

namespace vidette {
namespace {

std::int64_t now(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * kSecondNs + time.tv_nsec;
}

}  // namespace

StepClock::Scope::Scope(StepClock& clock)
    : clock_(clock),
      wallStartNs_(now(CLOCK_MONOTONIC)),
      cpuStartNs_(now(CLOCK_THREAD_CPUTIME_ID)) {}

StepClock::Scope::~Scope() {
  clock_.cpuNs_ += now(CLOCK_THREAD_CPUTIME_ID) - cpuStartNs_;
  clock_.wallNs_ += now(CLOCK_MONOTONIC) - wallStartNs_;
  ++clock_.calls_;
}

StepClock::Reading StepClock::read() const {
  return {calls_, static_cast<double>(wallNs_) / kSecondNs,
          static_cast<double>(cpuNs_) / kSecondNs};
}

}  // namespace vidette
