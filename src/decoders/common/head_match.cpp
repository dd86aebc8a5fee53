#include "decoders/common/head_match.hpp"

#include "decoders/common/grids.hpp"
#include "decoders/common/rows.hpp"

namespace vidette {
namespace {

RowForm rowFormOf(const Head& head, const HeadLayout& layout, const Skeleton& skeleton) {
  using enum Head::Column;
  const HeadLayout::Level& level = layout.levels.front();
  const auto at = [&](Head::Column column) {
    const HeadLayout::Field& field = level[column];
    return Column{field.output, field.offset, field.cellStep, field.step};
  };
  const auto ifAny = [&](Head::Column column) {
    return head.has(column) ? std::optional(at(column)) : std::nullopt;
  };
  Parts parts =
      head.has(Keypoints) ? Parts::ofKeypoints(head.widthOf(Keypoints), head.keypoints) : Parts{};
  parts.skeleton = skeleton;
  return {.rows = level.cells(),
          .box = at(Box),
          .boxes = head.boxes,
          .score = at(head.has(Score) ? Score : Classes),
          .classes = std::max<std::size_t>(layout.classes, 1),
          .classId = ifAny(ClassId),
          .objectness = ifAny(Objectness),
          .countOutput = head.has(Count) ? std::optional(level[Count].output) : std::nullopt,
          .overlaps = head.suppress.value_or(false) ? Overlaps::Suppress : Overlaps::Keep,
          .parts = parts,
          .firstPart = at(Keypoints),
          .background = ifAny(Background),
          .batch = ifAny(Batch),
          .firstClass = head.firstClass,
          .units = head.units,
          .scores = head.scores};
}

Head headOf(const KnownHead& known, const Hints& hints) {
  Head head;
  if (!known.json.empty()) head.read(JsonValue::parse(known.json, "the family's head"));
  if (hints.keypointCount > 0 && known.skeleton == nullptr) head.keypoints = hints.keypointCount;
  constexpr std::size_t kHeadsAnchors = 9;
  if (hints.anchors.size() == 2 * kHeadsAnchors && head.anchors.size() == 3) {
    head.anchors.assign(3, {});
    for (std::size_t i = 0; i < kHeadsAnchors; ++i)
      head.anchors[i / 3].push_back({hints.anchors[2 * i], hints.anchors[2 * i + 1]});
  }
  if (hints.head) head.read(*hints.head);
  return head;
}

}  // namespace

FamilyMatch matchHead(const KnownHead& known, const Evidence& evidence) {
  using Level = FamilyMatch::Level;
  const bool named = evidence.hints.named;
  const Level level = std::max(known.level != nullptr ? known.level(evidence) : Level::Likely,
                               named ? Level::Possible : Level::No);
  if (level == Level::No || (known.json.empty() && !evidence.hints.head)) return {};
  const Head head = headOf(known, evidence.hints);
  const Skeleton skeleton =
      known.skeleton != nullptr ? *known.skeleton : usualSkeleton(head.keypoints);
  FamilyMatch best;
  forEachLayout(head, evidence, [&](const HeadLayout& layout) {
    FamilyMatch match = head.isList() ? matchRows(evidence, rowFormOf(head, layout, skeleton), true)
                                      : matchGrid(evidence, head, layout, skeleton);
    const bool sound = match.level != Level::No && match.doubt.empty();
    // Shapes are too common to make a candidate of values that do not fit.
    if (sound || (named && best.level == Level::No)) best = std::move(match);
    return sound;
  });
  if (best.level == Level::No) return {};
  best.level = level;
  if (!known.label.empty() && best.classCount == 1) best.labels = Labels::listed(known.label);
  if (head.has(Head::Column::Score) && !head.has(Head::Column::ClassId)) best.classCount = 1;
  return best;
}

}  // namespace vidette
