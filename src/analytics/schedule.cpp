#include "analytics/schedule.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/timeline.hpp"
#include "util/fail.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

constexpr int kDayMinutes = 24 * 60;

std::optional<int> dayNamed(std::string_view word) {
  constexpr std::array<std::string_view, 7> kDays{"monday", "tuesday",  "wednesday", "thursday",
                                                  "friday", "saturday", "sunday"};
  for (int day = 0; day < 7; ++day) {
    if (word.size() >= 3 && kDays[day].starts_with(word)) return day;
  }
  return std::nullopt;
}

/// Negative for text that is no time of day.
int minuteNamed(std::string_view word) {
  const std::vector<std::string_view> parts = split(word, ':');
  if (parts.size() > 2 || word.find_first_not_of("0123456789:") != std::string_view::npos)
    return -1;
  const double minutes = parts.size() == 2 ? parseNumber(parts[1]).value_or(NAN) : 0;
  const double whole = 60 * parseNumber(parts[0]).value_or(NAN) + minutes;
  return minutes < 60 && whole <= kDayMinutes ? static_cast<int>(whole) : -1;
}

/// With spaces between its words, and none around a dash.
std::string tidied(std::string text) {
  for (std::size_t at = 0; (at = text.find("\u2013")) != std::string::npos;)
    text.replace(at, 3, "-");
  for (std::size_t at = 0; (at = text.find(" - ")) != std::string::npos;) text.replace(at, 3, "-");
  std::ranges::replace(text, ',', ' ');
  return text;
}

}  // namespace

Schedule::Schedule(const std::string& text) {
  const std::string words = tidied(text);
  bool hasZone = false;
  for (const std::string_view word : split(words, ' ')) {
    if (word.empty() || readDays(lowercase(word))) continue;
    if (word[0] >= '0' && word[0] <= '9') {
      readHours(word);
    } else if ((word[0] >= 'a' && word[0] <= 'z') || std::exchange(hasZone, true)) {
      fail<UsageError>("found '", excerpt(word),
                       "'; expected days like mon-fri, hours like 22:00-06:00, or one time zone "
                       "like Europe/Berlin");
    } else {
      zone_ = TimeZone(std::string(word));
    }
  }
  if (days_.none() && minutes_.empty())
    fail<UsageError>("'", excerpt(text), "' has no days and no hours; expected something like ",
                     "mon-fri 22:00-06:00 Europe/Berlin");
  if (days_.none()) days_.set();
  if (minutes_.empty()) minutes_.emplace_back(0, kDayMinutes);
}

bool Schedule::readDays(std::string_view word) {
  if (word == "weekdays") word = "mon-fri";
  if (word == "weekend" || word == "weekends") word = "sat-sun";
  if (word == "daily") word = "mon-sun";
  const std::vector<std::string_view> ends = split(word, '-');
  const std::optional<int> first = dayNamed(ends.front());
  const std::optional<int> last = dayNamed(ends.back());
  if (!first || !last || ends.size() > 2) return false;
  for (int day = *first; day != *last; day = (day + 1) % 7) days_.set(day);
  days_.set(*last);
  return true;
}

void Schedule::readHours(std::string_view word) {
  const std::vector<std::string_view> ends = split(word, '-');
  const int from = minuteNamed(ends.front());
  const int to = minuteNamed(ends.back());
  if (ends.size() != 2 || from < 0 || from == kDayMinutes || to < 0 || from == to)
    fail<UsageError>("found the hours '", excerpt(word),
                     "'; expected two different times of day, like 22:00-06:00");
  minutes_.emplace_back(from, to > from ? to : to + kDayMinutes);
}

bool Schedule::holds(std::int64_t utcNs) const {
  constexpr std::int64_t kWeekMinutes = 7 * kDayMinutes;
  constexpr std::int64_t kFirstThursday = 3 * kDayMinutes;  // The day on which 1970 began.
  const std::int64_t sinceMonday =
      (zone_.clockNs(utcNs) / (60 * kSecondNs) % kWeekMinutes + kWeekMinutes + kFirstThursday) %
      kWeekMinutes;
  const std::int64_t day = sinceMonday / kDayMinutes;
  const std::int64_t minute = sinceMonday % kDayMinutes;
  return std::ranges::any_of(minutes_, [&](const std::pair<int, int>& span) {
    return (days_[day] && minute >= span.first && minute < span.second) ||
           (days_[(day + 6) % 7] && minute + kDayMinutes < span.second);
  });
}

}  // namespace vidette
