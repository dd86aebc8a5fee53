#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace vidette {

/// Adds up what a track has lost. A gap in its times counts only near other signs of damage, since
/// many healthy files have a variable rate.
class Damage {
 public:
  /// `frameNs` is the usual length of a frame.
  explicit Damage(std::int64_t frameNs) : frameNs_(frameNs) {}

  /// The first frame should come at this time.
  void expect(std::int64_t timeNs);
  /// The next frame may come at any time.
  void expectNothing() { nextNs_.reset(); }
  void suspect();
  /// Frames that are known to be lost. They may also show as a gap.
  void lose(std::uint64_t frames);
  /// `omitted` frames before it were left out on purpose.
  void addFrame(std::int64_t timeNs, std::int64_t durationNs, bool flawed, unsigned omitted = 0);
  /// The track has ended this much earlier than it should.
  void fallShort(std::int64_t missingNs) { missingNs_ = missingNs; }

  std::uint64_t lostFrames() const;
  std::int64_t lostNs() const { return static_cast<std::int64_t>(lostFrames()) * frameNs_; }
  /// Such as "it is damaged near 10.0 s: about 40 frames (4.0 s) are lost". Empty if it is whole.
  std::string describeVideo() const;
  std::string describeSound() const;

 private:
  std::string where() const;

  std::int64_t frameNs_;
  std::optional<std::int64_t> nextNs_;
  std::optional<std::int64_t> firstSignNs_;
  std::uint64_t frames_ = 0;
  std::uint64_t framesAtFirstSign_ = 0;
  std::uint64_t waryUntilFrame_ = 0;
  std::uint64_t known_ = 0;
  std::uint64_t inGaps_ = 0;
  std::uint64_t flawed_ = 0;
  std::int64_t missingNs_ = 0;
};

}  // namespace vidette
