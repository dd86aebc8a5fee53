#include "recording/footage.hpp"

#include <algorithm>

#include "core/timeline.hpp"
#include "media/parts.hpp"
#include "util/fail.hpp"
#include "vidette/recording.hpp"

namespace vidette {

Footage::Footage(const Catalog& catalog, const std::string& camera, TimeSpan span) : span_(span) {
  if (span.endNs <= span.startNs) fail<UsageError>("a span of time must end after it starts");
  const std::vector<Segment> segments = catalog.segments(camera, span);
  coming_.assign(segments.begin(), segments.end());
  while (std::optional<MediaPacket> packet = read()) {
    if (packet->key && packet->utcNs <= span.startNs) ready_.clear();
    ready_.push_back(std::move(*packet));
    if (!ready_.back().sound && ready_.back().utcNs > span.startNs) break;
  }
}

void Footage::holdAhead() {
  constexpr std::size_t kMaxHeld = 64;
  for (; !coming_.empty() && held_.size() < kMaxHeld; coming_.pop_front()) {
    std::optional<OpenFile> file = OpenFile::toRead(coming_.front().path);
    if (file && file->tryLock(OpenFile::Lock::Shared))
      held_.push_back({coming_.front().span, std::move(*file)});
  }
}

bool Footage::openNext() {
  if (demuxer_) held_.pop_front();
  demuxer_.reset();
  inGroup_ = false;
  Libav& libav = libavPart();
  for (holdAhead(); !held_.empty(); held_.pop_front(), holdAhead()) {
    try {
      demuxer_ = libav.makeDemuxer(held_.front().file.descriptor());
      demuxer_->skipTo(span_.startNs - held_.front().span.startNs);
      return true;
    } catch (const std::exception&) {
      continue;  // It was spoilt after it was written, and is a gap like any other.
    }
  }
  return false;
}

std::optional<MediaPacket> Footage::read() {
  while (!over_) {
    std::optional<MediaPacket> packet = demuxer_ ? demuxer_->next() : std::nullopt;
    if (!packet) {
      if (demuxer_)
        endNs_ = std::max({endNs_, held_.front().span.endNs, latestNs_ + kMillisecondNs});
      over_ = !openNext();
      continue;
    }
    packet->utcNs += held_.front().span.startNs;
    if (packet->key && packet->utcNs >= span_.endNs) {
      endNs_ = packet->utcNs;
      over_ = true;
    }
    // Segments overlap where the clock was set back, and the earlier counts.
    inGroup_ = inGroup_ || (packet->key && packet->utcNs > latestNs_);
    if (over_ || !inGroup_) continue;
    if (!packet->sound) latestNs_ = std::max(latestNs_, packet->utcNs);
    return packet;
  }
  return std::nullopt;
}

std::optional<MediaPacket> Footage::next() {
  if (ready_.empty()) return read();
  MediaPacket packet = std::move(ready_.front());
  ready_.pop_front();
  return packet;
}

std::vector<std::int64_t> keyframesOf(const Catalog& catalog, const std::string& camera,
                                      TimeSpan span) {
  std::vector<std::int64_t> times;
  for (Footage footage(catalog, camera, span);
       const std::optional<MediaPacket> packet = footage.next();) {
    if (packet->key) times.push_back(packet->utcNs);
  }
  return times;
}

}  // namespace vidette
