#pragma once

extern "C" {
#include <libavformat/avformat.h>
}

#include <cstdio>
#include <span>
#include <string_view>

#include "media/ffmpeg/handles.hpp"
#include "media/media.hpp"

namespace vidette::libav {

/// A file or a pipe, and its demuxer. Only a playlist can make it open anything else.
class InputFile {
 public:
  InputFile(const std::string& path, std::function<bool()> interrupted);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  /// Decodes a little of each track, to learn what the header does not say.
  void analyse();

  AVFormatContext& context() const { return *context_; }
  std::span<AVStream*> streams() const { return {context_->streams, context_->nb_streams}; }
  /// Whether the demuxer's name starts with this, such as "mov" or "matroska".
  bool is(std::string_view kind) const;
  /// The file's own time at which ours is zero.
  std::int64_t originNs() const;

  /// What a RIFF header, as of WAVE, promises beyond the file's end.
  std::int64_t bytesMissingFromRiff() const;

  /// The next packet of any track, or null at the end. Throws if the disk fails.
  Packet read();
  /// How often the demuxer has met something that it could not read.
  unsigned faults() const { return faults_; }

 private:
  static void freeIo(AVIOContext* io);
  int readBytes(std::uint8_t* bytes, int count);
  std::int64_t seekBytes(std::int64_t offset, int whence);

  Owned<std::FILE, &fclose> file_;
  std::function<bool()> interrupted_;
  int diskError_ = 0;
  unsigned faults_ = 0;
  Owned<AVIOContext, freeIo> io_;
  Owned<AVFormatContext, freeThrough<AVFormatContext, avformat_close_input>> context_;
};

/// Nothing for a time that is not stated, or that is too far off to reckon with.
std::optional<std::int64_t> inNanoseconds(std::int64_t time, AVRational unit);

/// Such as "hevc", or the four characters that the file has for a codec that FFmpeg does not know.
std::string codecNameOf(const AVCodecParameters& parameters);

}  // namespace vidette::libav
