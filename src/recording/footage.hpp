#pragma once

#include <deque>

#include "media/muxing/containers.hpp"
#include "util/open_file.hpp"
#include "vidette/catalog.hpp"

namespace vidette {

/// Reads a camera's recordings as one stream, from the keyframe at or before a span's start to
/// just before the one at or after its end. The files that come next cannot be deleted meanwhile.
class Footage {
 public:
  Footage(const Catalog& catalog, const std::string& camera, TimeSpan span);

  std::optional<MediaPacket> next();
  /// Where the footage after this goes on. Ask at the end.
  std::int64_t endNs() const { return endNs_; }

 private:
  struct Held {
    TimeSpan span;
    OpenFile file;
  };

  void holdAhead();
  bool openNext();
  std::optional<MediaPacket> read();

  TimeSpan span_;
  std::deque<Segment> coming_;
  std::deque<Held> held_;  ///< The first is being read, if there is a demuxer.
  std::unique_ptr<Demuxer> demuxer_;
  std::deque<MediaPacket> ready_;
  bool inGroup_ = false;  ///< A keyframe of this segment has been taken.
  bool over_ = false;
  std::int64_t latestNs_ = 0;
  std::int64_t endNs_ = 0;
};

}  // namespace vidette
