#pragma once

#include <charconv>

#include "nvr/http.hpp"
#include "nvr/json_members.hpp"
#include "vidette/catalog.hpp"
#include "vidette/time_zone.hpp"

namespace vidette::nvr {

/// A request's query and body. What is wrong with it is a UsageError.
class Parameters {
 public:
  explicit Parameters(const Request& given, std::string step = {})
      : request(given), lastStep(std::move(step)), all_(given.parameters) {}

  Json body() const { return parseObject(request.body, "the body"); }

  bool has(const char* key) const { return !text(key).empty(); }

  std::vector<std::string> list(const char* key) const {
    std::vector<std::string> values;
    for (auto [one, end] = all_.equal_range(key); one != end; ++one) values.push_back(one->second);
    return values;
  }

  std::string text(const char* key) const {
    const auto found = all_.find(key);
    return found != all_.end() ? found->second : "";
  }

  std::string required(const char* key) const {
    if (!has(key)) throw UsageError(std::string("the parameter '") + key + "' is missing");
    return text(key);
  }

  template <typename Number>
  Number number(const char* key, Number least, Number most) const {
    const std::string given = required(key);
    Number value{};
    const auto [end, error] = std::from_chars(given.data(), given.data() + given.size(), value);
    if (error != std::errc{} || end != given.data() + given.size() ||
        !(value >= least && value <= most))
      throw UsageError(std::string("the parameter '") + key + "' must be a number from " +
                       textOf(least) + " to " + textOf(most));
    return value;
  }

  std::int64_t id(const char* key) const { return number<std::int64_t>(key, 1, INT64_MAX); }

  /// The time zone that 'tz' names, or else UTC.
  TimeZone zone() const { return TimeZone(has("tz") ? text("tz") : "UTC"); }

  std::int64_t timeNs(const char* key) const {
    constexpr std::int64_t kYear2200Ms = 7'258'118'400'000;
    return number<std::int64_t>(key, 0, kYear2200Ms) * kNsPerMs;
  }

  /// From 'from' and 'to', which may be left out.
  TimeSpan span() const {
    return {has("from") ? timeNs("from") : 0, has("to") ? timeNs("to") : INT64_MAX};
  }

  TimeSpan span(std::int64_t maxSeconds) const {
    const TimeSpan span{timeNs("from"), timeNs("to")};
    if (span.endNs <= span.startNs || span.endNs - span.startNs > maxSeconds * kNsPerSecond)
      throw UsageError("'to' must come after 'from', by at most " + std::to_string(maxSeconds) +
                       " s");
    return span;
  }

  const Request& request;
  const std::string lastStep;  ///< Of the path, where a route ends in an id.

 private:
  const std::multimap<std::string, std::string>& all_;
};

}  // namespace vidette::nvr
