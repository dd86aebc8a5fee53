#include "decoders/common/detections.hpp"

#include <algorithm>
#include <cmath>

#include "core/rect.hpp"
#include "util/fail.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

// These bound the quadratic suppression, whatever a broken model gives.
constexpr std::size_t kMaxBoxesIn = 30'000;
constexpr std::size_t kMaxBoxesOut = 1'000;
/// A sound model may give a box or two without area.
constexpr int kManySenseless = 3;

/// The covariance of a box's points.
struct Spread {
  float xx;
  float yy;
  float xy;

  static Spread of(const Box& box, float angle) {
    const float along = box.width * box.width / 12;
    const float across = box.height * box.height / 12;
    const float cosine = std::cos(angle);
    const float sine = std::sin(angle);
    return {along * cosine * cosine + across * sine * sine,
            along * sine * sine + across * cosine * cosine, (along - across) * cosine * sine};
  }

  float determinant() const { return xx * yy - xy * xy; }
};

/// For turned boxes this is ProbIoU, from the Bhattacharyya distance between two Gaussians, which
/// is what Ultralytics' thresholds refer to.
float overlap(const Box& a, float angleA, const Box& b, float angleB) {
  if (angleA == 0 && angleB == 0) return iou(a, b);
  const float dx = a.center().x - b.center().x;
  const float dy = a.center().y - b.center().y;
  const float reach = a.width + a.height + b.width + b.height;
  if (4 * (dx * dx + dy * dy) > reach * reach) return 0;
  const Spread first = Spread::of(a, angleA);
  const Spread second = Spread::of(b, angleB);
  const Spread sum{first.xx + second.xx, first.yy + second.yy, first.xy + second.xy};
  const float distance =
      (sum.yy * dx * dx + sum.xx * dy * dy - 2 * sum.xy * dx * dy) / (4 * sum.determinant()) +
      std::log(sum.determinant() / (4 * std::sqrt(first.determinant() * second.determinant()))) / 2;
  return 1 - std::sqrt(1 - std::exp(-std::max(distance, 0.0F)));
}

}  // namespace

Detections::Detections(const Decoding& run, Overlaps overlaps)
    : run_(run),
      spec_(run.spec),
      overlaps_(overlaps),
      floor_(std::min(spec_.confidence, kCandidateConfidence)) {}

void Detections::weigh(const Box& box, int classId, float score) {
  ++sureBoxes_;
  largestScore_ = std::max(largestScore_, score);
  largestClass_ = std::max(largestClass_, classId);
  const Box whole = Rect::of(run_.input).box();
  const Box around = boxAround(whole.center(), 4 * whole.width, 4 * whole.height);
  if (!holds(around, box.center())) {
    senselessBoxes_ += kManySenseless;
  } else if (!(box.width > 0 && box.height > 0 && intersection(box, whole).area() >= 1)) {
    ++senselessBoxes_;
  }
}

std::string Detections::doubt() const {
  if (largestScore_ > kLargestProbability)
    return concat("scores up to ", formatFixed(largestScore_, 1));
  if (senselessBoxes_ >= kManySenseless && 2 * senselessBoxes_ > sureBoxes_)
    return "boxes without area, or outside the picture";
  const Labels& labels = spec_.labels;
  if (!labels.onlyNamed && !labels.names.empty() && largestClass_ >= std::ssize(labels.names))
    return concat("the class ", largestClass_, ", beyond its ", labels.names.size(), " labels");
  // A detector of faces is all but certain of a crowd, but few scores saturate a float.
  for (const auto& [least, many] : {std::pair{0.9995F, 100}, std::pair{1.0F, 10}}) {
    const auto certain =
        std::ranges::count_if(entries_, [&](const Entry& entry) { return entry.score >= least; });
    if (certain > many) return concat(certain, " boxes with a score of 1");
  }
  return "";
}

void Detections::add(const Box& box, int classId, float score, std::size_t source, float angle) {
  if (score >= kUsualConfidence) weigh(box, classId, score);
  const bool usable = score >= floor_ && score > 0 && box.width > 0 && box.height > 0 &&
                      std::isfinite(score + box.x + box.y + box.area() + angle);
  if (usable && spec_.wants(classId))
    entries_.push_back({box, angle, classId, std::min(score, 1.0F), source});
}

void Detections::suppressOverlaps() {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < std::min(entries_.size(), kMaxBoxesIn) && kept < kMaxBoxesOut; ++i) {
    const Entry entry = entries_[i];
    const bool covered =
        std::any_of(entries_.data(), entries_.data() + kept, [&](const Entry& best) {
          return best.classId == entry.classId &&
                 overlap(best.box, best.angle, entry.box, entry.angle) > spec_.nmsThreshold;
        });
    if (!covered) entries_[kept++] = entry;
  }
  entries_.resize(kept);
}

void Detections::finish(const Complete& complete) {
  std::ranges::stable_sort(entries_, std::greater{}, &Entry::score);
  if (overlaps_ == Overlaps::Suppress) suppressOverlaps();
  if (run_.doubt.empty()) run_.doubt = doubt();
  const std::size_t limit =
      spec_.maxResults == 0 ? kMaxBoxesOut : std::min(spec_.maxResults, kMaxBoxesOut);
  entries_.resize(std::min(entries_.size(), limit));
  for (const Entry& entry : entries_) {
    auto& objects = entry.score >= spec_.confidence ? run_.scene.objects : run_.scene.candidates;
    objects.push_back({.stage = spec_.stage,
                       .label = spec_.labels.nameOf(entry.classId),
                       .classId = entry.classId,
                       .confidence = entry.score,
                       .box = entry.box,
                       .angle = entry.angle,
                       .color = spec_.labels.colorOf(entry.classId)});
    if (complete) complete(objects.back(), entry.source);
  }
  entries_.clear();
}

}  // namespace vidette
