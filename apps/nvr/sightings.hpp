#pragma once

#include <map>

#include "nvr/search_index.hpp"
#include "vidette/nvr_job.hpp"

namespace vidette::nvr {

/// Turns results into the catalog's events: each of a scene's own, and one of the type "object"
/// for each thing that comes into view. Use it from one thread at a time.
class Sightings {
 public:
  Sightings(Catalog& catalog, SearchIndex& people, SearchIndex& things, const NvrJob& job,
            const Tell& tell);
  ~Sightings();
  Sightings(const Sightings&) = delete;
  Sightings& operator=(const Sightings&) = delete;

  void take(const Result& result);
  std::uint64_t dropped() const { return worker_.dropped(); }

 private:
  /// An event, with the object as it was then.
  struct Shot {
    StoredEvent event{};
    std::shared_ptr<const Image> image{};
    Picture tight{};  ///< The part of the image without its margin.
    bool isTallPerson = false;
  };

  struct Track {
    Shot best{};
    float quality = 0;
    bool whole = false;  ///< The best shot is clear of the frame's edges.
    int detections = 0;
    std::int64_t firstNs = 0;
    std::int64_t lastNs = 0;  ///< When the tracker last knew of it, even as hidden.
    std::int64_t seenNs = 0;
    Object last{};
    bool stored = false;
  };

  struct View {
    std::map<std::uint64_t, Track> tracks{};
    std::vector<std::pair<Object, int>> untracked{};  ///< With the frames since each was seen.
    std::int64_t lastNs = 0;
    std::string connection{};  ///< online or offline, as last stored.

    /// False if no untracked object was known there.
    bool forget(const std::string& label, const Box& box);
  };

  Shot shoot(const Result& result, const Object& object) const;
  void storeEvents(const Result& result);
  void follow(const Result& result, const Object& object, Track& track);
  void noteUntracked(const Result& result, const Object& object, View& view);
  void endTracks(View& view, std::int64_t seenBeforeNs);
  void store(Shot shot);

  Catalog& catalog_;
  SearchIndex& people_;
  SearchIndex& things_;
  double leastPersonHeight_;
  bool tracks_;
  std::map<std::string, View> views_;
  Worker worker_;
};

}  // namespace vidette::nvr
