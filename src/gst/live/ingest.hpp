#pragma once

#include <array>
#include <mutex>

#include "gst/live/receiver.hpp"
#include "media/media_packet.hpp"
#include "media/retimer.hpp"

namespace vidette {

/// One attempt to read a live source without decoding it. Its packets start with a keyframe.
class Ingest {
 public:
  /// `deliver` is called on streaming threads, one call at a time. Throws UsageError for a
  /// location that can never work.
  Ingest(const Attempt& attempt, std::function<void(const MediaPacket&)> deliver);
  ~Ingest();
  Ingest(const Ingest&) = delete;
  Ingest& operator=(const Ingest&) = delete;

  /// Returns when asked to stop. Throws why else it ended.
  void run(const std::stop_token& stop);

 private:
  bool announce(Medium medium);
  void addStream(GstPad* pad);
  void take(GstPad* pad, Medium medium, GstBuffer* buffer);
  std::int64_t placeInTime(const MediaPacket& packet, std::optional<std::int64_t> ownNs);
  void awaitSound(MediaPacket packet);
  void emit(MediaPacket packet);

  std::function<void(const MediaPacket&)> deliver_;
  bool takesSound_;
  bool pushed_;  ///< The source sets the pace, whatever its elements say.
  std::array<std::atomic<bool>, 2> announced_{};
  std::array<std::atomic<bool>, 2> connected_{};
  std::atomic<bool> awaitsSound_ = false;
  std::atomic<bool> framed_ = false;
  FrameTimes arrivals_;
  std::stop_source closing_;

  std::mutex mutex_;  ///< Guards what follows, and is held while a packet is delivered.
  StreamFormat latest_;
  std::shared_ptr<const StreamFormat> format_;
  std::vector<MediaPacket> held_;
  std::optional<bool> paced_;  ///< Known from the first keyframe on.
  Retimer retimer_;
  std::int64_t utcOffsetNs_ = 0;
  std::int64_t highestNs_ = 0;
  std::int64_t floorNs_ = 0;  ///< No frame is placed at or before this.

  Receiver receiver_;
};

}  // namespace vidette
