#pragma once

#include <array>

#include "analytics/speed.hpp"
#include "core/open_tracks.hpp"
#include "core/votes.hpp"
#include "job/source_settings.hpp"

namespace vidette {

/// The figures of one input that a report shows, in bounded memory.
class Study {
 public:
  struct Pictures {
    std::string heat{};  ///< This and the next are JPEG files.
    std::string paths{};
    std::size_t pathsShown = 0;
    std::size_t pathsSeen = 0;
  };

  explicit Study(const SourceSettings& settings);
  Study(const Study&) = delete;
  Study& operator=(const Study&) = delete;

  /// Takes each frame's upright scene.
  void add(const Scene& scene);
  void addOutage(const Scene& news);
  /// Ends it. `cutShort` says why the input did not reach its end, if it did not.
  std::string json(const std::string& source, const std::string& cutShort,
                   const Pictures& pictures);

 private:
  using Histogram = std::map<double, std::uint64_t>;
  /// A line and a direction, a zone and "enter", or two zones. Then a label.
  using Key = std::array<std::string, 3>;

  struct Bin {
    std::int64_t seenNs = 0;
    std::map<Key, std::uint64_t> counts{};
    std::map<Key, std::uint64_t> movements{};
  };

  struct Gap {
    std::int64_t fromNs;
    std::int64_t toNs;
    std::string reason;
  };

  struct ZoneUse {
    std::uint64_t most = 0;
    double presentSeconds = 0;
    Histogram stays{};
  };

  struct Traveller {
    Votes<> label{};
    TrackSpeed speed{};
    std::optional<Box> first{};
    bool moved = false;
  };

  void begin(const Scene& scene);
  /// On the clock where there is one, and else in stream time.
  std::int64_t timeOf(const Scene& scene) const;
  std::int64_t binAt(std::int64_t timeNs);
  void cover(const Scene& scene, std::int64_t nowNs);
  void addSeen(std::int64_t fromNs, std::int64_t toNs);
  void addGap(Gap gap);
  void end(Traveller& track);

  const SourceSettings& settings_;
  std::int64_t periodNs_;
  std::string clockName_;  ///< Empty without a clock.
  std::int64_t offsetNs_ = 0;
  std::int64_t originNs_ = 0;  ///< Where the first bin starts.
  std::optional<std::int64_t> firstNs_;
  std::int64_t lastNs_ = 0;
  std::pair<std::uint64_t, std::uint64_t> lastFrame_{};  ///< Its generation and sequence.
  std::int64_t frameNs_ = 0;
  std::uint64_t frames_ = 0;
  std::uint64_t inferred_ = 0;
  std::string outage_;

  std::map<std::int64_t, Bin> bins_;
  std::vector<Gap> gaps_;
  std::uint64_t moreGaps_ = 0;
  std::vector<ZoneState> shapes_;
  std::map<std::string, ZoneUse> zones_;
  std::map<Key, Histogram> speeds_;  ///< A whole track's have only a label.
  std::map<std::string, std::uint64_t> tracked_;
  OpenTracks<Traveller> tracks_;
};

}  // namespace vidette
