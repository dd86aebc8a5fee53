// Tracks a sequence and gives its HOTA, fast enough for a search. track_tunable.py builds this, and
// track_search.py checks it against TrackEval.

#include <array>
#include <cmath>
#include <map>

#include "analytics/tracker.hpp"

namespace {

using namespace vidette;

/// As in a MOTChallenge file.
struct Row {
  float frame;
  float id;
  Box box;
  float score;
  float role;  ///< For labels.
};

constexpr float kTarget = 0;
constexpr float kDistractor = 1;
constexpr float kRegion = 2;

struct Facts {
  float fps;
  Size size;
  int frames;
  float minHeight;
};

using Frames = std::vector<std::vector<Row>>;

Frames byFrame(std::span<const Row> rows, int count) {
  Frames frames(count);
  for (const Row& row : rows) frames.at(static_cast<std::size_t>(row.frame) - 1).push_back(row);
  return frames;
}

Frames track(const Frames& detections, const Facts& facts) {
  Frames tracks(detections.size());
  Tracker tracker;
  for (std::int64_t frame = 0; frame < facts.frames; ++frame) {
    Scene scene{.ptsNs = std::llround(static_cast<double>(frame + 1) * kSecondNs / facts.fps),
                .size = facts.size};
    for (const Row& row : detections[frame]) {
      (row.score < 0.25F ? scene.candidates : scene.objects)
          .push_back({.confidence = std::min(row.score, 1.0F), .box = row.box});
    }
    tracker.update(scene, true);
    for (const Object& object : scene.objects) {
      if (object.trackingId)
        tracks[frame].push_back({0, static_cast<float>(*object.trackingId), object.box, 0, 0});
    }
  }
  return tracks;
}

std::vector<Pairing> overlaps(const std::vector<Row>& truth, const std::vector<Row>& boxes) {
  std::vector<Pairing> pairs;
  for (std::size_t row = 0; row < truth.size(); ++row) {
    for (std::size_t column = 0; column < boxes.size(); ++column) {
      const float overlap = iou(truth[row].box, boxes[column].box);
      if (overlap > 0 && truth[row].role != kRegion) pairs.push_back({row, column, overlap});
    }
  }
  return pairs;
}

void dropIgnored(std::vector<Row>& truth, std::vector<Row>& boxes, float minHeight) {
  if (std::ranges::any_of(truth, &Row::role) || minHeight > 0) {
    for (Row& box : boxes) {
      const bool inRegion = std::ranges::any_of(truth, [&](const Row& label) {
        return label.role == kRegion && shareIn(box.box, label.box) > 0.5F;
      });
      box.role = inRegion || box.box.height <= minHeight ? kDistractor : kTarget;
    }
    std::vector<Pairing> pairs = overlaps(truth, boxes);
    std::erase_if(pairs, [](const Pairing& pair) { return pair.gain < 0.5F; });
    for (const Pairing& pair : bestAssignment(pairs))
      boxes[pair.column].role = truth[pair.row].role == kDistractor ? kDistractor : kTarget;
  }
  for (auto* rows : {&truth, &boxes})
    std::erase_if(*rows, [](const Row& row) { return row.role != kTarget; });
}

double hota(const Frames& truth, const Frames& tracks) {
  constexpr int kThresholds = 19;
  struct Link {
    double shared = 0;
    std::array<double, kThresholds> matches{};
  };
  std::map<std::pair<float, float>, Link> links;
  std::map<float, double> truthLength;
  std::map<float, double> trackLength;
  std::vector<std::vector<Pairing>> pairs(truth.size());
  double boxes = 0;
  for (std::size_t i = 0; i < truth.size(); ++i) {
    for (const Row& row : truth[i]) ++truthLength[row.id];
    for (const Row& row : tracks[i]) ++trackLength[row.id];
    boxes += static_cast<double>(truth[i].size() + tracks[i].size());
    pairs[i] = overlaps(truth[i], tracks[i]);
    std::vector<double> rows(truth[i].size());
    std::vector<double> columns(tracks[i].size());
    for (const auto& [row, column, overlap] : pairs[i]) {
      rows[row] += overlap;
      columns[column] += overlap;
    }
    for (const auto& [row, column, overlap] : pairs[i]) {
      links[{truth[i][row].id, tracks[i][column].id}].shared +=
          overlap / (rows[row] + columns[column] - overlap);
    }
  }
  const auto share = [&](const std::pair<float, float>& ids, double common) {
    return common / (truthLength[ids.first] + trackLength[ids.second] - common);
  };
  for (std::size_t i = 0; i < truth.size(); ++i) {
    const auto idsOf = [&](const Pairing& pair) {
      return std::pair(truth[i][pair.row].id, tracks[i][pair.column].id);
    };
    for (Pairing& pair : pairs[i])
      pair.gain *= static_cast<float>(share(idsOf(pair), links[idsOf(pair)].shared));
    for (const Pairing& pair : bestAssignment(pairs[i])) {
      const float overlap = iou(truth[i][pair.row].box, tracks[i][pair.column].box);
      Link& link = links[idsOf(pair)];
      for (int step = 0; step < kThresholds && overlap >= 0.05 * (step + 1); ++step)
        ++link.matches[step];
    }
  }
  double sum = 0;
  for (int step = 0; step < kThresholds; ++step) {
    double matches = 0;
    double association = 0;
    for (const auto& [ids, link] : links) {
      if (link.matches[step] == 0) continue;
      matches += link.matches[step];
      association += link.matches[step] * share(ids, link.matches[step]);
    }
    sum += std::sqrt(association / std::max(boxes - matches, 1.0));
  }
  return 100 * sum / kThresholds;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] double trackAndScore(const Row* detections,
                                                               std::size_t detectionCount,
                                                               const Row* labels,
                                                               std::size_t labelCount,
                                                               const Facts* facts) {
  Frames tracks = track(byFrame({detections, detectionCount}, facts->frames), *facts);
  Frames truth = byFrame({labels, labelCount}, facts->frames);
  for (std::size_t i = 0; i < truth.size(); ++i) dropIgnored(truth[i], tracks[i], facts->minHeight);
  return hota(truth, tracks);
}
