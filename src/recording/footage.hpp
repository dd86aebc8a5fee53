#pragma once

#include <deque>

#include "media/muxing/containers.hpp"
#include "util/open_file.hpp"
#include "vidette/catalog.hpp"

namespace vidette {

/// A camera's segments in a span, in the order to play them. That is the order of their times,
/// except that what was recorded after the clock was set back comes after what it overlaps.
std::vector<Segment> playlistOf(const Catalog& catalog, const std::string& camera, TimeSpan span);

/// Of those that can be read.
std::vector<StreamFormat> formatsOf(const std::vector<Segment>& segments);

/// Reads segments as one stream, from the keyframe at or before a span's start to just before the
/// one at or after its end. The files that come next cannot be deleted meanwhile.
class Footage {
 public:
  Footage(const std::vector<Segment>& playlist, TimeSpan span);

  std::optional<MediaPacket> next();
  /// Where the footage after this goes on. Ask at the end.
  std::int64_t endNs() const { return endNs_; }

 private:
  struct Held {
    TimeSpan span;
    OpenFile file;
  };

  void holdAhead();
  void openFirst();
  /// Nothing at the end of the segment, which it then closes.
  std::optional<MediaPacket> read();

  TimeSpan span_;
  std::deque<Segment> coming_;
  std::deque<Held> held_;  ///< The first is being read, if there is a demuxer.
  std::unique_ptr<Demuxer> demuxer_;
  std::deque<MediaPacket> ready_;
  std::int64_t endNs_ = 0;
};

}  // namespace vidette
