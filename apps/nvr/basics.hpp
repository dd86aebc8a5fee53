#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <nlohmann/json.hpp>
#include <stop_token>

#include "vidette/pipeline.hpp"

namespace vidette::nvr {

using Json = nlohmann::ordered_json;
using Clock = std::chrono::steady_clock;
using Tell = std::function<void(const Notice&)>;

inline constexpr std::int64_t kNsPerMs = 1'000'000;
inline constexpr std::int64_t kNsPerSecond = 1000 * kNsPerMs;

/// What is asked for is not there.
class Missing : public UsageError {
 public:
  using UsageError::UsageError;
};

/// What is asked for cannot be done at present.
class Unavailable : public Error {
 public:
  using Error::Error;
};

inline std::string textOf(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

inline std::int64_t nowMs() {
  using namespace std::chrono;
  return duration_cast<milliseconds>(system_clock::now().time_since_epoch()).count();
}

/// False if it was asked to stop.
inline bool rest(const std::stop_token& stop, Clock::duration time) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  return !std::condition_variable_any().wait_for(lock, stop, time,
                                                 [&] { return stop.stop_requested(); });
}

}  // namespace vidette::nvr
