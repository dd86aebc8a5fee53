#include "vidette/time_zone.hpp"

#include <glib.h>

#include <algorithm>

#include "util/fail.hpp"
#include "util/owned.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

constexpr std::int64_t kNsInSecond = 1'000'000'000;

}  // namespace

TimeZone::TimeZone(const std::string& name) {
  // GLib would read any file by its path, and takes UTC+1 to be an hour behind, as POSIX does.
  const bool misleads = name.starts_with('/') || name.find('.') != std::string::npos ||
                        (name.find('/') == std::string::npos && g_ascii_isalpha(name[0]) &&
                         name.find_first_of("0123456789") != std::string::npos);
  GTimeZone* zone = name.empty() ? g_time_zone_new_local()
                    : misleads   ? nullptr
                                 : g_time_zone_new_identifier(name.c_str());
  if (zone == nullptr)
    fail<UsageError>("the time zone '", excerpt(name),
                     "' is not known; expected one like Europe/Berlin, UTC or +01:00. Names need "
                     "the package tzdata.");
  zone_.reset(zone, g_time_zone_unref);
}

std::int64_t TimeZone::clockNs(std::int64_t utcNs) const {
  auto* zone = static_cast<GTimeZone*>(zone_.get());
  const int interval = g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, utcNs / kNsInSecond);
  return utcNs + kNsInSecond * g_time_zone_get_offset(zone, interval);
}

std::int64_t TimeZone::utcNs(std::int64_t clockNs) const {
  auto* zone = static_cast<GTimeZone*>(zone_.get());
  gint64 seconds = clockNs / kNsInSecond;
  const int interval = g_time_zone_adjust_time(zone, G_TIME_TYPE_DAYLIGHT, &seconds);
  return clockNs - kNsInSecond * g_time_zone_get_offset(zone, interval);
}

std::string TimeZone::format(std::int64_t utcNs, const char* pattern) const {
  const Owned<GDateTime, g_date_time_unref> utc(g_date_time_new_from_unix_utc(utcNs / kNsInSecond));
  const Owned<GDateTime, g_date_time_unref> local(
      g_date_time_to_timezone(utc.get(), static_cast<GTimeZone*>(zone_.get())));
  return Owned<char, g_free>(g_date_time_format(local.get(), pattern)).get();
}

}  // namespace vidette
