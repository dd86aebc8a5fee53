#include "outputs/track_table.hpp"

#include <cmath>

#include "core/objects.hpp"
#include "core/rect.hpp"
#include "outputs/tables.hpp"

namespace vidette {
namespace {

/// An object's own text, or that of its parts from top to bottom, with its least confidence.
std::pair<std::string, float> textOf(const Object& object) {
  if (!object.text.empty()) return {object.text, object.textConfidence};
  std::vector<const Object*> parts;
  for (const Object& part : object.objects) parts.push_back(&part);
  std::ranges::stable_sort(parts, {}, [](const Object* part) { return part->box.center().y; });
  std::vector<std::string> lines;
  float confidence = 1;
  for (const Object* part : parts) {
    const auto [line, sure] = textOf(*part);
    if (line.empty()) continue;
    lines.push_back(line);
    confidence = std::min(confidence, sure);
  }
  return {join(lines, " "), lines.empty() ? 0 : confidence};
}

void addClasses(const Object& object, std::map<std::string, Votes<>>& stages) {
  for (const Classification& found : object.classifications)
    stages[found.stage].add(found.label, found.confidence);
  for (const Object& part : object.objects) addClasses(part, stages);
}

}  // namespace

void TrackStory::add(const Object& object, const Scene& scene) {
  lastNs = scene.ptsNs.value_or(0);
  if (frames++ == 0) firstNs = object.firstBox ? object.trackedSinceNs : lastNs;
  trackingId = object.trackingId;
  confidence = std::max(confidence, object.confidence);
  label.add(object.label, object.confidence);
  if (const auto [read, sure] = textOf(object); !read.empty()) text.add(read, sure);
  addClasses(object, classifications);
  for (const std::string& zone : object.zones) {
    if (std::ranges::count(zones, zone) == 0) zones.push_back(zone);
  }
  if (object.speedKmh) speed.add(*object.speedKmh, object.box);
  constexpr std::size_t kMaxSteps = 100;
  for (const Event& event : scene.events) {
    if (event.trackingId != trackingId) continue;
    if (event.type == "crossing" && crossings.size() < kMaxSteps)
      crossings.push_back(event.name + ":" + event.direction);
    if (event.type == "enter" && route.size() < kMaxSteps) route.push_back(event.name);
  }
}

std::string TrackStory::row(const std::string& source, const StartTime& start) const {
  std::vector<std::string> classes;
  for (const auto& [stage, votes] : classifications) classes.push_back(votes.winner());
  return join({csvCell(source), trackingId ? std::to_string(*trackingId) : "", secondsCell(firstNs),
               secondsCell(lastNs), timeCell(start, firstNs), timeCell(start, lastNs),
               secondsCell(lastNs - firstNs), std::to_string(frames), csvCell(label.winner()),
               formatFixed(confidence, 4), csvCell(text.winner()), csvCell(join(classes, "|")),
               csvCell(join(zones, "|")), csvCell(join(crossings, "|")), csvCell(snapshot),
               speedCell(speed.kmh()), csvCell(join(route, "|")) + "\n"},
              ",");
}

float qualityOf(const Object& object, Size frame) {
  const Box& box = object.box;
  const Box whole = Rect::of(frame).box();
  const bool atEdge =
      std::min({box.x, box.y, whole.right() - box.right(), whole.bottom() - box.bottom()}) < 2;
  return object.confidence * std::sqrt(box.area()) * (atEdge ? 0.5F : 1) *
         (1 + textOf(object).second);
}

}  // namespace vidette
