#include "analytics/coco_metrics.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "core/rect.hpp"

namespace vidette {
namespace {

struct Cell {
  std::vector<TrueBox> truth;
  std::vector<FoundBox> found;  ///< Best first.
};

using Images = std::map<int, Cell>;

/// What one metric counts.
struct Criterion {
  const char* name;
  bool recall = false;
  int firstOverlap = 50;  ///< In percent. It is averaged over every fifth up to the last.
  int lastOverlap = 95;
  double leastArea = 0;
  double mostArea = 1e10;
  std::size_t maxFound = 100;

  bool covers(double area) const { return area >= leastArea && area <= mostArea; }
  bool counts(const TrueBox& box) const { return !box.crowd && covers(box.area); }
};

constexpr double kSmall = 32 * 32;
constexpr double kMedium = 96 * 96;
constexpr std::array kRules{
    Criterion{.name = "mAP"},
    Criterion{.name = "AP50", .lastOverlap = 50},
    Criterion{.name = "AP75", .firstOverlap = 75, .lastOverlap = 75},
    Criterion{.name = "AP small", .mostArea = kSmall},
    Criterion{.name = "AP medium", .leastArea = kSmall, .mostArea = kMedium},
    Criterion{.name = "AP large", .leastArea = kMedium},
    Criterion{.name = "AR1", .recall = true, .maxFound = 1},
    Criterion{.name = "AR10", .recall = true, .maxFound = 10},
    Criterion{.name = "AR100", .recall = true},
    Criterion{.name = "AR small", .recall = true, .mostArea = kSmall},
    Criterion{.name = "AR medium", .recall = true, .leastArea = kSmall, .mostArea = kMedium},
    Criterion{.name = "AR large", .recall = true, .leastArea = kMedium},
};

struct Verdict {
  float score;
  bool right;
};

/// A box that lands on a truth that does not count is neither right nor wrong.
void judge(const Cell& cell, const Criterion& rule, double leastOverlap,
           std::vector<Verdict>& verdicts) {
  std::vector<bool> taken(cell.truth.size());
  for (std::size_t i = 0; i < std::min(cell.found.size(), rule.maxFound); ++i) {
    const FoundBox& found = cell.found[i];
    std::optional<std::size_t> match;
    std::pair best(false, leastOverlap);
    for (std::size_t j = 0; j < cell.truth.size(); ++j) {
      const TrueBox& truth = cell.truth[j];
      const double overlap = truth.crowd
                                 ? intersection(found.box, truth.box).area() / found.box.area()
                                 : iou(found.box, truth.box);
      if (taken[j] || overlap < leastOverlap || std::pair(rule.counts(truth), overlap) < best)
        continue;
      best = {rule.counts(truth), overlap};
      match = j;
    }
    if (match) taken[*match] = !cell.truth[*match].crowd;
    if (match ? best.first : rule.covers(found.box.area()))
      verdicts.push_back({found.score, match.has_value()});
  }
}

/// The mean, over 101 levels of recall, of the best precision at that level or above.
double averagePrecision(std::vector<Verdict> verdicts, double truths) {
  std::ranges::stable_sort(verdicts, std::greater{}, &Verdict::score);
  constexpr int kLevels = 101;
  std::array<double, kLevels> precisions{};
  double right = 0;
  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    if (!verdicts[i].right) continue;
    ++right;
    for (int level = 0; level < kLevels && level * 0.01 <= right / truths; ++level) {
      precisions[level] = std::max(precisions[level], right / static_cast<double>(i + 1));
    }
  }
  double sum = 0;
  for (const double precision : precisions) sum += precision;
  return sum / kLevels;
}

double measure(const std::map<int, Images>& categories, const Criterion& rule) {
  double sum = 0;
  int count = 0;
  for (const auto& [category, images] : categories) {
    double truths = 0;
    for (const auto& [image, cell] : images) {
      truths += static_cast<double>(
          std::ranges::count_if(cell.truth, [&](const TrueBox& box) { return rule.counts(box); }));
    }
    for (int overlap = rule.firstOverlap; overlap <= rule.lastOverlap && truths > 0;
         overlap += 5, ++count) {
      std::vector<Verdict> verdicts;
      for (const auto& [image, cell] : images) judge(cell, rule, overlap / 100.0, verdicts);
      sum += rule.recall
                 ? static_cast<double>(std::ranges::count(verdicts, true, &Verdict::right)) / truths
                 : averagePrecision(std::move(verdicts), truths);
    }
  }
  return count > 0 ? sum / count : -1;
}

std::map<int, Images> byCategory(const std::vector<TrueBox>& truth, std::vector<FoundBox> found) {
  std::ranges::stable_sort(found, std::greater{}, &FoundBox::score);
  std::map<int, Images> categories;
  for (const TrueBox& box : truth) categories[box.category][box.image].truth.push_back(box);
  for (const FoundBox& box : found) categories[box.category][box.image].found.push_back(box);
  return categories;
}

}  // namespace

std::vector<std::pair<std::string, double>> cocoMetrics(const std::vector<TrueBox>& truth,
                                                        const std::vector<FoundBox>& found) {
  const std::map<int, Images> categories = byCategory(truth, found);
  std::vector<std::pair<std::string, double>> metrics;
  for (const Criterion& rule : kRules) metrics.emplace_back(rule.name, measure(categories, rule));
  return metrics;
}

std::map<int, double> averagePrecisions(const std::vector<TrueBox>& truth,
                                        const std::vector<FoundBox>& found) {
  std::map<int, double> precisions;
  for (const auto& category : byCategory(truth, found)) {
    if (const double value = measure({category}, kRules.front()); value >= 0)
      precisions[category.first] = value;
  }
  return precisions;
}

}  // namespace vidette
