#pragma once

#include "media/muxing/containers.hpp"
#include "vidette/recording.hpp"

namespace vidette {

/// Writes packets into one file, converting the tracks that it cannot hold as they are. The same
/// packets give the same bytes.
class ClipWriter {
 public:
  /// `formats` are all that will come. The setup has a container and a `write`.
  ClipWriter(MuxerSetup setup, const std::vector<StreamFormat>& formats,
             const ClipOptions& options);

  void write(MediaPacket packet);
  void finish();

 private:
  void writeSilenceUntil(std::int64_t timeNs);
  void take(const std::vector<MediaPacket>& packets, bool last);

  MuxerSetup setup_;
  std::unique_ptr<Converter> video_;
  std::unique_ptr<Converter> sound_;
  std::optional<std::int64_t> latestNs_;
  std::int64_t shiftNs_ = 0;
  std::optional<std::int64_t> silentUntilNs_;
  std::vector<MediaPacket> waiting_;
  std::unique_ptr<Muxer> muxer_;
};

}  // namespace vidette
