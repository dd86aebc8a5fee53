#pragma once

#include <deque>

#include "media/ffmpeg/decoder.hpp"
#include "media/ffmpeg/picture_converter.hpp"
#include "media/packet_sizes.hpp"

namespace vidette::libav {

/// Stands before a decoder, and gives it only keyframes while the scene is still. It keeps the
/// packets since the last one, and goes back to them once a keyframe or their sizes show a change.
class StillSkipper {
 public:
  /// No packet waits for longer than `longestWaitNs` of the stream's time.
  StillSkipper(TrackDecoder& decoder, std::unique_ptr<SceneWatch> watch,
               std::int64_t longestWaitNs);

  /// Null is the end. Take all frames before sending more. `timeNs` must not fall.
  void send(Packet packet, std::int64_t timeNs);
  /// Without a frame if it needs a packet, or has ended. Times are as the decoder gives them.
  Decoded receive();

 private:
  struct Kept {
    Packet packet;
    std::int64_t timeNs;
    bool given = false;   ///< As a frame, or in a count of undecoded ones.
    bool repeat = false;  ///< It had been given before it was gone back to.
  };

  void lookAtNewest();
  Frame decodeAlone(const AVPacket& packet);
  void giveStillStretch(Frame keyframe);
  void wake();
  void feedNext();
  /// False for a frame that has been given before.
  bool follow(const AVFrame& frame);
  void dropBefore(std::size_t index);
  bool maySleep() const;
  DecodedPicture pictureOf(const AVFrame& frame);

  TrackDecoder& decoder_;
  std::unique_ptr<SceneWatch> watch_;
  std::int64_t longestWaitNs_;
  PictureConverter converter_;
  PacketSizes sizes_;

  std::deque<Kept> kept_;
  std::size_t firstNumber_ = 1;  ///< Each packet's number goes through the decoder with it.
  std::int64_t keptBytes_ = 0;
  std::size_t fed_ = 0;
  bool startsAtKeyframe_ = false;  ///< So the kept packets can be decoded from their start.
  bool flushed_ = false;           ///< So they have to be.
  bool leading_ = false;           ///< The last one that was fed is shown before that keyframe.
  std::deque<Decoded> ready_;
  unsigned undecoded_ = 0;

  bool asleep_ = false;
  bool falseAlarm_ = false;  ///< Nothing has changed since it woke.
  bool ending_ = false;
  std::int64_t givenNs_ = 0;
  std::int64_t awakeUntilNs_ = 0;
};

}  // namespace vidette::libav
