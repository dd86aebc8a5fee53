#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace vidette {

/// Recent durations, for percentiles.
class RollingSamples {
 public:
  static constexpr std::int64_t kWindowNs = 10'000'000'000;
  static constexpr std::size_t kMaxSamples = 4096;

  struct Spread {
    std::size_t samples = 0;
    bool truncated = false;  ///< The window held more than kMaxSamples.
    double windowMs = 0;     ///< What the samples cover.
    double meanMs = 0;
    double p50Ms = 0;
    double p95Ms = 0;
    double p99Ms = 0;
    double maximumMs = 0;
  };

  void add(std::int64_t nowNs, std::int64_t durationNs);
  /// Percentiles are by nearest rank.
  Spread read(std::int64_t nowNs) const;

 private:
  std::deque<std::pair<std::int64_t, std::int64_t>> samples_;
  std::optional<std::int64_t> firstNs_;
  std::optional<std::int64_t> evictedNs_;
};

/// The health and the timing of one live source. Any thread may use it. Times are steadyNowNs().
class StreamTelemetry {
 public:
  enum class Point : std::uint8_t {
    Input,  ///< A frame's first packet, before the jitter buffer.
    AccessUnit,
    DecodeInput,
    DecodeOutput,
    Result,
    Delivery,  ///< Written, or acknowledged by a broker.
    Draw,
    Swap,  ///< Handed to a window or a server.
  };
  enum class Counter : std::uint8_t {
    EncodedDiscarded,
    LatestReplaced,
    InferenceSkipped,
    PreviewDiscarded,
    UnmatchedRtp,
    UnmatchedDecode,
    Disconnects,
  };
  static constexpr std::size_t kPoints = 8;
  static constexpr std::size_t kCounters = 7;
  static constexpr std::size_t kLatencies = 8;
  static constexpr std::int64_t kStallNs = 1'000'000'000;

  /// When a frame passed the points up to the decoder's output. 0 where that is not known.
  using Times = std::array<std::int64_t, 4>;

  struct Flow {
    const char* name = "";
    std::uint64_t count = 0;
    double fps = 0;
    std::optional<double> ageMs{};
    bool stalled = false;
    std::uint64_t stops = 0;  ///< Gaps of over kStallNs, with one that is still open.
    double stoppedMs = 0;
    double longestStopMs = 0;
    RollingSamples::Spread interval{};
  };

  struct Reading {
    std::string source{};
    std::uint64_t generation = 0;
    bool online = false;
    std::string reason{};  ///< Why it is not online.
    std::vector<Flow> flows{};
    std::vector<std::pair<const char*, RollingSamples::Spread>> latencies{};
    std::vector<std::pair<const char*, std::uint64_t>> counters{};

    const Flow& flow(Point point) const { return flows.at(static_cast<std::size_t>(point)); }
    std::string json() const;
  };

  explicit StreamTelemetry(std::string source) : source_(std::move(source)) {}

  void pass(Point point, std::int64_t nowNs, const Times& earlier = {});
  void count(Counter counter, std::uint64_t amount = 1);
  void setOnline(std::uint64_t generation);
  void setOffline(std::string reason);

  Reading read(std::int64_t nowNs) const;

 private:
  struct Passes {
    Flow totals{};
    std::int64_t lastNs = 0;
    RollingSamples intervals{};
  };

  std::string source_;
  mutable std::mutex mutex_;
  std::uint64_t generation_ = 0;
  bool online_ = false;
  std::string reason_ = "connecting";
  std::array<Passes, kPoints> passes_;
  std::array<RollingSamples, kLatencies> latencies_;
  std::array<std::uint64_t, kCounters> counters_{};
};

/// Goes with a live frame, so that later steps can report to its source. Otherwise it is empty.
struct FrameTrace {
  std::shared_ptr<StreamTelemetry> telemetry{};
  StreamTelemetry::Times times{};

  void pass(StreamTelemetry::Point point) const;
  void count(StreamTelemetry::Counter counter) const {
    if (telemetry) telemetry->count(counter);
  }
};

}  // namespace vidette
