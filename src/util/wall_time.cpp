#include "util/wall_time.hpp"

#include <glib.h>

#include <algorithm>

#include "util/fail.hpp"
#include "util/owned.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

using DateTime = Owned<GDateTime, g_date_time_unref>;

std::string formatted(GDateTime* time, const char* format) {
  return Owned<char, g_free>(g_date_time_format(time, format)).get();
}

}  // namespace

WallTime::WallTime(const std::string& text) {
  const std::size_t clock = std::min(text.find_first_of("Tt "), text.size());
  const std::size_t zone = std::min(text.find_first_of("Z+-", clock), text.size());
  const bool lacksSeconds = std::ranges::count(text.substr(0, zone), ':') == 1;
  const std::string whole = text.substr(0, zone) +
                            (clock == text.size() ? "T00:00:00"
                             : lacksSeconds       ? ":00"
                                                  : "") +
                            text.substr(zone);
  const Owned<GTimeZone, g_time_zone_unref> utc(g_time_zone_new_utc());
  const DateTime time(g_date_time_new_from_iso8601(whole.c_str(), utc.get()));
  if (!time || std::abs(g_date_time_get_year(time.get()) - 2000) > 200)
    fail<UsageError>("the start time is '", excerpt(text),
                     "'; expected one like 2026-03-01T08:00:00+01:00");
  offsetSeconds_ = g_date_time_get_utc_offset(time.get()) / G_USEC_PER_SEC;
  milliseconds_ = 1000 * g_date_time_to_unix(time.get()) +
                  g_date_time_get_utc_offset(time.get()) / 1000 +
                  (g_date_time_get_microsecond(time.get()) + 500) / 1000;
  if (zone < text.size()) offset_ = text[zone] == 'Z' ? "Z" : formatted(time.get(), "%:z");
}

WallTime WallTime::utc(std::int64_t sinceEpochNs) {
  WallTime time;
  time.milliseconds_ = (sinceEpochNs + 500'000) / 1'000'000;
  time.offset_ = "Z";
  return time;
}

std::int64_t utcNowNs() {
  return 1000 * g_get_real_time();
}

std::int64_t steadyNowNs() {
  return 1000 * g_get_monotonic_time();
}

std::string WallTime::after(std::int64_t nanoseconds) const {
  const DateTime epoch(g_date_time_new_from_unix_utc(0));
  const DateTime time(
      g_date_time_add(epoch.get(), 1000 * (milliseconds_ + (nanoseconds + 500'000) / 1'000'000)));
  constexpr std::size_t kToMilliseconds = 23;
  return time ? formatted(time.get(), "%Y-%m-%dT%H:%M:%S.%f").substr(0, kToMilliseconds) + offset_
              : "";
}

}  // namespace vidette
