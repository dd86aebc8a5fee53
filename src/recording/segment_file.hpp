#pragma once

#include "media/muxing/containers.hpp"
#include "recording/segment_facts.hpp"
#include "util/open_file.hpp"

// A segment says whose it is and when it starts, so a catalog can be made again from the files.

namespace vidette {

class SegmentWriter {
 public:
  /// Called before the file grows by so many bytes. It throws if it must not.
  using Admit = std::function<void(std::int64_t bytes)>;

  /// The path must be new. The file cannot be deleted by a catalog while this exists.
  SegmentWriter(const std::filesystem::path& path, SegmentFacts begun, const MediaPacket& keyframe,
                Admit admit);

  void write(const MediaPacket& packet);
  /// If this or the next throws, the file is as the last flush left it.
  void flush();
  void finish();

  /// As of the last flush.
  const SegmentFacts& facts() const { return facts_; }
  const OpenFile& file() const { return file_; }
  std::uint64_t unflushedFrames() const { return frames_ - flushedFrames_; }

 private:
  void take(std::int64_t offset, std::string_view bytes);
  void append();

  OpenFile file_;
  Admit admit_;
  SegmentFacts facts_;
  std::string pending_;
  std::vector<std::pair<std::int64_t, std::string>> patches_;
  std::int64_t latestNs_;
  std::uint64_t frames_ = 0;
  std::uint64_t flushedFrames_ = 0;
  std::unique_ptr<Muxer> muxer_;
};

/// Nothing unless the file is a segment with a frame, and under its own name. With `mend`, one
/// that was not finished gets its length and its index if there is room. Throws if it cannot be
/// opened.
std::optional<SegmentFacts> inspectSegment(const std::filesystem::path& folder,
                                           const std::filesystem::path& name, bool mend);

}  // namespace vidette
