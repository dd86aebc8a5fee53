#include "core/stream_telemetry.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "util/wall_time.hpp"

namespace vidette {
namespace {

using Milestone = StreamTelemetry::Point;

constexpr std::array<const char*, StreamTelemetry::kPoints> kPointNames{
    "input", "access_unit", "decode_input", "decode_output", "result", "delivery", "draw", "swap"};

constexpr std::array<const char*, StreamTelemetry::kCounters> kCounterNames{
    "encoded_discarded", "latest_replaced",  "inference_skipped", "preview_discarded",
    "unmatched_rtp",     "unmatched_decode", "disconnects"};

struct Leg {
  const char* name;
  Milestone from;
  Milestone to;
};

constexpr std::array<Leg, StreamTelemetry::kLatencies> kLegs{{
    {"input_decode", Milestone::Input, Milestone::DecodeOutput},
    {"decoder", Milestone::DecodeInput, Milestone::DecodeOutput},
    {"decode_result", Milestone::DecodeOutput, Milestone::Result},
    {"decode_delivery", Milestone::DecodeOutput, Milestone::Delivery},
    {"input_result", Milestone::Input, Milestone::Result},
    {"input_delivery", Milestone::Input, Milestone::Delivery},
    {"input_draw", Milestone::Input, Milestone::Draw},
    {"input_swap", Milestone::Input, Milestone::Swap},
}};

double inMilliseconds(std::int64_t nanoseconds) {
  return std::round(static_cast<double>(nanoseconds) / 1000) / 1000;
}

void addGap(StreamTelemetry::Flow& flow, std::int64_t gapNs) {
  if (gapNs <= StreamTelemetry::kStallNs) return;
  ++flow.stops;
  flow.stoppedMs += inMilliseconds(gapNs);
  flow.longestStopMs = std::max(flow.longestStopMs, inMilliseconds(gapNs));
}

nlohmann::ordered_json spreadJson(const RollingSamples::Spread& spread) {
  nlohmann::ordered_json json{{"samples", spread.samples},
                              {"truncated", spread.truncated},
                              {"effective_window_ms", spread.windowMs}};
  for (const auto& [key, value] : {std::pair("mean_ms", spread.meanMs),
                                   {"p50_ms", spread.p50Ms},
                                   {"p95_ms", spread.p95Ms},
                                   {"p99_ms", spread.p99Ms},
                                   {"maximum_ms", spread.maximumMs}})
    json[key] = spread.samples > 0 ? nlohmann::ordered_json(value) : nullptr;
  return json;
}

}  // namespace

void RollingSamples::add(std::int64_t nowNs, std::int64_t durationNs) {
  if (!firstNs_) firstNs_ = nowNs - durationNs;
  samples_.emplace_back(nowNs, durationNs);
  while (samples_.size() > kMaxSamples || samples_.front().first <= nowNs - kWindowNs) {
    evictedNs_ = samples_.front().first;
    samples_.pop_front();
  }
}

RollingSamples::Spread RollingSamples::read(std::int64_t nowNs) const {
  const std::int64_t fromNs = nowNs - kWindowNs;
  std::vector<std::int64_t> values;
  for (const auto& [timeNs, durationNs] : samples_) {
    if (timeNs > fromNs) values.push_back(durationNs);
  }
  if (values.empty()) return {};
  std::ranges::sort(values);
  const auto percentile = [&](std::size_t percent) {
    return inMilliseconds(values[(values.size() * percent + 99) / 100 - 1]);
  };
  const std::int64_t sum = std::reduce(values.begin(), values.end());
  return {.samples = values.size(),
          .truncated = evictedNs_ > fromNs,
          .windowMs = inMilliseconds(
              nowNs - std::max({fromNs, firstNs_.value_or(fromNs), evictedNs_.value_or(fromNs)})),
          .meanMs = inMilliseconds(sum / std::ssize(values)),
          .p50Ms = percentile(50),
          .p95Ms = percentile(95),
          .p99Ms = percentile(99),
          .maximumMs = percentile(100)};
}

void StreamTelemetry::pass(Point point, std::int64_t nowNs, const Times& earlier) {
  const std::scoped_lock lock(mutex_);
  Passes& passes = passes_.at(static_cast<std::size_t>(point));
  if (passes.totals.count++ > 0) {
    const std::int64_t gapNs = std::max<std::int64_t>(nowNs - passes.lastNs, 0);
    passes.intervals.add(nowNs, gapNs);
    addGap(passes.totals, gapNs);
  }
  passes.lastNs = nowNs;
  for (std::size_t i = 0; i < kLegs.size(); ++i) {
    const std::int64_t fromNs = earlier.at(static_cast<std::size_t>(kLegs[i].from));
    if (kLegs[i].to == point && fromNs != 0) latencies_[i].add(nowNs, nowNs - fromNs);
  }
}

void StreamTelemetry::count(Counter counter, std::uint64_t amount) {
  const std::scoped_lock lock(mutex_);
  counters_.at(static_cast<std::size_t>(counter)) += amount;
}

void StreamTelemetry::setOnline(std::uint64_t generation) {
  const std::scoped_lock lock(mutex_);
  generation_ = generation;
  online_ = true;
  reason_.clear();
}

void StreamTelemetry::setOffline(std::string reason) {
  const std::scoped_lock lock(mutex_);
  if (online_) ++counters_.at(static_cast<std::size_t>(Counter::Disconnects));
  online_ = false;
  reason_ = std::move(reason);
}

StreamTelemetry::Reading StreamTelemetry::read(std::int64_t nowNs) const {
  const std::scoped_lock lock(mutex_);
  Reading reading{source_, generation_, online_, reason_};
  for (std::size_t i = 0; i < kPoints; ++i) {
    Flow& flow = reading.flows.emplace_back(passes_[i].totals);
    flow.name = kPointNames[i];
    if (flow.count == 0) continue;
    const std::int64_t ageNs = std::max<std::int64_t>(nowNs - passes_[i].lastNs, 0);
    flow.ageMs = inMilliseconds(ageNs);
    flow.stalled = ageNs > kStallNs;
    addGap(flow, ageNs);
    flow.interval = passes_[i].intervals.read(nowNs);
    if (flow.interval.windowMs > 0)
      flow.fps =
          std::round(1e5 * static_cast<double>(flow.interval.samples) / flow.interval.windowMs) /
          100;
  }
  for (std::size_t i = 0; i < kLatencies; ++i)
    reading.latencies.emplace_back(kLegs[i].name, latencies_[i].read(nowNs));
  for (std::size_t i = 0; i < kCounters; ++i)
    reading.counters.emplace_back(kCounterNames[i], counters_[i]);
  return reading;
}

std::string StreamTelemetry::Reading::json() const {
  nlohmann::ordered_json json{{"schema", 1},
                              {"source", source},
                              {"generation", generation},
                              {"utc", WallTime::utc(utcNowNs()).after(0)},
                              {"enabled", true},
                              {"online", online}};
  if (!online) json["reason"] = reason;
  for (const Flow& one : flows) {
    json["continuous"]["stages"][one.name] = {
        {"supported", one.count > 0},
        {"active", one.count > 0 && !one.stalled},
        {"count", one.count},
        {"fps", one.fps},
        {"age_ms", one.ageMs ? nlohmann::ordered_json(*one.ageMs) : nullptr},
        {"stalled", one.stalled},
        {"stops", one.stops},
        {"stopped_ms", one.stoppedMs},
        {"longest_stop_ms", one.longestStopMs},
        {"interval", spreadJson(one.interval)}};
  }
  for (const auto& [name, spread] : latencies)
    json["continuous"]["latency"][name] = spreadJson(spread);
  for (const auto& [name, value] : counters) json["counters"][name] = value;
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

void FrameTrace::pass(StreamTelemetry::Point point) const {
  if (telemetry) telemetry->pass(point, steadyNowNs(), times);
}

}  // namespace vidette
