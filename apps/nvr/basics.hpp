#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <nlohmann/json.hpp>

#include "rest.hpp"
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

/// Someone else has changed what a request was based on.
class Conflict : public UsageError {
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

}  // namespace vidette::nvr
