#include "decoders/families/maps.hpp"

#include "core/grids.hpp"
#include "decoders/common/shapes.hpp"

namespace vidette {
namespace {

constexpr int kVocClasses = 21;

/// A model of a whole picture has a grid of the picture's shape. Others have auxiliary outputs.
std::optional<Planes> mapOf(const Evidence& evidence) {
  if (evidence.outputs.empty() || (evidence.outputs.size() > 1 && !evidence.hints.named))
    return std::nullopt;
  const std::optional<Planes> planes = Planes::like(evidence.outputs[0], evidence.input);
  if (!planes || evidence.hints.named) return planes;
  constexpr float kCoarsest = 8.5F;
  const Point stride = planes->strideOn(evidence.input);
  return std::abs(stride.x / stride.y - 1) < 0.1F && stride.x < kCoarsest ? planes : std::nullopt;
}

std::vector<std::uint16_t> bestClasses(const Planes& scores, std::vector<float>& best) {
  std::vector<std::uint16_t> ids(scores.cells());
  if (scores.channelStep == 1) {
    for (std::size_t i = 0; i < ids.size(); ++i) {
      const auto row = scores.values.subspan(i * scores.cellStep, scores.channels);
      ids[i] = static_cast<std::uint16_t>(std::ranges::max_element(row) - row.begin());
    }
    return ids;
  }
  best.assign(ids.size(), -INFINITY);
  for (int channel = 0; channel < scores.channels; ++channel) {
    const float* plane = &scores.values[channel * scores.channelStep];
    for (std::size_t i = 0; i < ids.size(); ++i) {
      ids[i] = plane[i] > best[i] ? channel : ids[i];
      best[i] = std::max(best[i], plane[i]);
    }
  }
  return ids;
}

/// One channel holds ids, or else the probability or the logit of class 1.
std::vector<std::uint16_t> statedClasses(std::span<const float> values, bool logits) {
  std::vector<std::uint16_t> ids(values.size());
  std::ranges::transform(values, ids.begin(), [&](float value) -> std::uint16_t {
    if (logits) return value > 0 ? 1 : 0;
    return value >= 0 && value < Segmentation::kNone ? static_cast<std::uint16_t>(value + 0.5F)
                                                     : Segmentation::kNone;
  });
  return ids;
}

void decodeSemantic(const Planes& layout, bool logits, const Decoding& run) {
  const Planes planes = layout.with(run.values(0));
  std::vector<std::uint16_t> cells = planes.channels > 1 ? bestClasses(planes, run.scratch())
                                                         : statedClasses(planes.values, logits);
  std::vector<std::uint32_t> counts(std::size_t{std::ranges::max(cells)} + 1);
  for (const std::uint16_t id : cells) ++counts[id];
  std::vector<std::uint16_t> indexOf(counts.size(), Segmentation::kNone);
  Segmentation& result = run.scene.segmentation;
  const Labels& labels = run.spec.labels;
  for (int id = 0; id < std::ssize(counts) && id < Segmentation::kNone; ++id) {
    if (counts[id] == 0 || !run.spec.wants(id)) continue;
    indexOf[id] = static_cast<std::uint16_t>(result.classes.size());
    result.classes.push_back({run.spec.stage, labels.nameOf(id), id,
                              static_cast<float>(counts[id]) / static_cast<float>(cells.size()),
                              labels.colorOf(id)});
  }
  for (std::uint16_t& cell : cells) cell = indexOf[cell];
  result.cells = gridOver(Rect::of(run.input).box(), planes.size, std::move(cells));
}

void decodeDepth(Size size, const Decoding& run) {
  const std::span<const float> given = run.values(0);
  std::vector<float> values(given.begin(), given.end());
  for (float& value : values) value = std::isfinite(value) ? value : 0;
  run.scene.depth = {gridOver(Rect::of(run.input).box(), size, std::move(values))};
  for (const auto& [id, color] : run.spec.labels.colors) run.scene.depth.colors.push_back(color);
}

void decodeEnlargement(const Planes& layout, const Decoding& run) {
  const Planes planes = layout.with(run.values(0));
  const auto [scale, mean, deviation] = run.spec.pixels;
  std::vector<std::uint32_t> colors(planes.cells(), 0xFF);
  for (int primary = 0; primary < 3; ++primary) {
    const int channel =
        planes.channels == 1 ? 0 : (run.spec.order == ChannelOrder::Bgr ? 2 - primary : primary);
    const float gain = deviation[channel] / scale;
    const float bias = mean[channel] / scale + 0.5F;
    for (std::size_t i = 0; i < colors.size(); ++i) {
      const float level = planes.at(i, channel) * gain + bias;
      colors[i] |= static_cast<std::uint32_t>(level > 0 ? std::min(level, 255.0F) : 0)
                   << (24 - 8 * primary);
    }
  }
  run.scene.enlargement = {{gridOver(Rect::of(run.input).box(), planes.size, std::move(colors))},
                           planes.channels == 1};
}

}  // namespace

FamilyMatch matchSemantic(const Evidence& evidence) {
  const std::optional<Planes> planes = mapOf(evidence);
  if (!planes || planes->size.width > evidence.input.width) return {};
  const DataType type = evidence.outputs[0].info.type;
  const bool ids = type == DataType::Int32 || type == DataType::Int64;
  const int classes = planes->channels > 1 ? planes->channels : 0;
  // Keypoints' heat maps, and pictures, look the same as a few classes' scores.
  const auto [least, greatest] = evidence.range(0);
  const bool foreground = classes == 0 && (least < 0 || greatest <= 1) && !ids;
  const bool likely = ids || (foreground && least >= 0 && evidence.hints.classCount == 1) ||
                      (classes > 0 && classes == evidence.hints.classCount && classes != 17) ||
                      (classes > 3 && planes->size == evidence.input);
  FamilyMatch match{FamilyMatch::likelyIf(likely), classes,
                    std::bind_front(decodeSemantic, *planes, !ids && least < 0)};
  match.foreground = foreground;
  if (classes == kVocClasses) match.labels = Labels::voc(true);
  return match;
}

FamilyMatch matchDeepLab(const Evidence& evidence) {
  FamilyMatch match = matchSemantic(evidence);
  if (match.level != FamilyMatch::Level::Likely || evidence.input.width % 16 != 1)
    return evidence.hints.named ? match : FamilyMatch{};
  match.level = FamilyMatch::Level::Certain;
  return match;
}

FamilyMatch matchDepth(const Evidence& evidence) {
  const std::optional<Planes> planes = mapOf(evidence);
  if (!planes || planes->channels != 1 || planes->size.width > evidence.input.width) return {};
  const bool says = evidence.outputs[0].info.name.find("depth") != std::string::npos;
  return {FamilyMatch::likelyIf(says), 0, std::bind_front(decodeDepth, planes->size), Labels{}};
}

FamilyMatch matchEnlargement(const Evidence& evidence) {
  const std::optional<Planes> planes = mapOf(evidence);
  if (!planes || (planes->channels != 1 && planes->channels != 3)) return {};
  const int factor = planes->size.width / evidence.input.width;
  if (planes->size != Size{evidence.input.width * factor, evidence.input.height * factor})
    return {};
  return {.level = FamilyMatch::likelyIf(factor > 1),
          .decode = std::bind_front(decodeEnlargement, *planes),
          .labels = Labels{},
          .enlargement = factor};
}

}  // namespace vidette
