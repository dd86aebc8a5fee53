#pragma once

#include <atomic>
#include <cstdint>

namespace vidette {

/// The time spent in one step of the work, summed over threads.
class StepClock {
 public:
  struct Reading {
    std::uint64_t calls = 0;
    double wallSeconds = 0;
    double cpuSeconds = 0;  ///< Of the calling threads alone.
  };

  /// Adds its own lifetime to a clock.
  class Scope {
   public:
    explicit Scope(StepClock& clock);
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    StepClock& clock_;
    std::int64_t wallStartNs_;
    std::int64_t cpuStartNs_;
  };

  Reading read() const;

 private:
  std::atomic<std::uint64_t> calls_ = 0;
  std::atomic<std::int64_t> wallNs_ = 0;
  std::atomic<std::int64_t> cpuNs_ = 0;
};

}  // namespace vidette
