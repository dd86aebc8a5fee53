#pragma once

#include "analytics/speed.hpp"
#include "core/votes.hpp"
#include "outputs/answer_tables.hpp"

namespace vidette {

/// All that was seen of one tracked object.
struct TrackStory {
  static constexpr std::string_view kHeader =
      "source,tracking_id,time_s,end_time_s,time,end_time,duration_s,frames,label,confidence,text,"
      "classifications,zones,crossings,snapshot,speed_kmh,route\n";

  std::optional<std::uint64_t> trackingId{};
  std::int64_t firstNs = 0;
  std::int64_t lastNs = 0;
  std::uint64_t frames = 0;  ///< In which it was detected.
  float confidence = 0;      ///< Its peak.
  Votes<> label{};
  Votes<> text{};
  std::map<std::string, Votes<>> classifications{};  ///< By stage.
  std::vector<std::string> zones{};
  std::vector<std::string> crossings{};
  std::string snapshot{};
  TrackSpeed speed{};
  std::vector<std::string> route{};  ///< The zones that it entered, in order.

  void add(const Object& object, const Scene& scene);
  std::string row(const std::string& source, const StartTime& start) const;
};

/// How good a picture of its object a box makes: large, sure, whole and legible.
float qualityOf(const Object& object, Size frame);

}  // namespace vidette
