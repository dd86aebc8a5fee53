#pragma once

#include "util/wall_time.hpp"
#include "vidette/scene.hpp"
#include "vidette/time_zone.hpp"

namespace vidette {

/// A short message about one event, for a person or a simple program.
struct Alert {
  static constexpr std::size_t kMaxPictureBytes = 400 << 10;

  Event event{};
  std::string source{};
  std::string place{};  ///< The line or the zone of a rule.
  std::optional<std::int64_t> utcNs{};
  std::string clock{};  ///< When it happened, as a person reads it.
  std::string link{};
  std::string jpeg{};

  /// `start` dates a file.
  static Alert of(const Event& event, const Scene& scene, const std::optional<WallTime>& start = {},
                  const TimeZone& zone = TimeZone());

  /// Such as "intruder at gate".
  std::string title() const;
  /// Such as "person in yard, 2026-03-01 08:00:00 CET".
  std::string text() const;
  std::string json() const;
};

/// Whether an event is worth a message where no rule says which are.
bool isNews(const Event& event, const Scene& scene);

}  // namespace vidette
