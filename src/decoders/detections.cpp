#include "decoders/detections.hpp"

#include <algorithm>
#include <cmath>

#include "core/rect.hpp"

namespace vidette {
namespace {

// These bound the quadratic suppression, whatever a broken model gives.
constexpr std::size_t kMaxBoxesIn = 30'000;
constexpr std::size_t kMaxBoxesOut = 1'000;

}  // namespace

Detections::Detections(DecoderSpec spec, Overlaps overlaps)
    : spec_(std::move(spec)),
      overlaps_(overlaps),
      floor_(std::min(spec_.confidence, kCandidateConfidence)) {}

void Detections::add(const Box& box, int classId, float score) {
  const bool usable = score >= floor_ && score > 0 && box.width > 0 && box.height > 0 &&
                      std::isfinite(score + box.x + box.y + box.area());
  if (usable && spec_.wants(classId)) entries_.push_back({box, classId, std::min(score, 1.0F)});
}

void Detections::suppressOverlaps() {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < std::min(entries_.size(), kMaxBoxesIn) && kept < kMaxBoxesOut; ++i) {
    const Entry entry = entries_[i];
    const bool covered =
        std::any_of(entries_.data(), entries_.data() + kept, [&](const Entry& best) {
          return best.classId == entry.classId && iou(best.box, entry.box) > spec_.nmsThreshold;
        });
    if (!covered) entries_[kept++] = entry;
  }
  entries_.resize(kept);
}

void Detections::moveInto(Scene& scene) {
  std::ranges::stable_sort(entries_, std::greater{}, &Entry::score);
  if (overlaps_ == Overlaps::Suppress) suppressOverlaps();
  const std::size_t limit =
      spec_.maxResults == 0 ? kMaxBoxesOut : std::min(spec_.maxResults, kMaxBoxesOut);
  entries_.resize(std::min(entries_.size(), limit));
  for (const Entry& entry : entries_) {
    (entry.score >= spec_.confidence ? scene.objects : scene.candidates)
        .push_back({.stage = spec_.stage,
                    .label = spec_.labels.nameOf(entry.classId),
                    .classId = entry.classId,
                    .confidence = entry.score,
                    .box = entry.box,
                    .color = spec_.labels.colorOf(entry.classId)});
  }
  entries_.clear();
}

}  // namespace vidette
