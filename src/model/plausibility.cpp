#include "model/plausibility.hpp"

#include <algorithm>
#include <cmath>

#include "util/fail.hpp"

namespace vidette {
namespace {

bool isMostlyNan(const Tensor& output) {
  std::vector<float> scratch;
  const std::span<const float> values = realValues(output, scratch);
  return 2 * std::ranges::count_if(values, [](float value) { return std::isnan(value); }) >
         std::ssize(values);
}

bool isSame(const Tensor& a, const Tensor& b) {
  const auto bytesOf = [](const Tensor& tensor) {
    return std::span(tensor.bytes(), tensor.info.byteCount());
  };
  return std::ranges::equal(bytesOf(a), bytesOf(b));
}

std::string doubtOfResults(const Recognition& found, const Evidence& blank,
                           std::span<const Tensor> shown) {
  const DecoderSpec spec = trialDecoding();
  const std::unique_ptr<Decoder> decoder = found.makeDecoder(spec);
  const auto sureBoxesIn = [&](std::span<const Tensor> outputs) {
    Scene scene;
    decoder->decode(outputs, {blank.input}, scene);
    return std::ranges::count_if(scene.objects,
                                 [](const Object& object) { return object.confidence >= 0.5F; });
  };
  const auto boxes = sureBoxesIn(shown);
  // Counts say nothing where the picture is unknown, or makes no difference.
  if (!decoder->doubt().empty() || std::ranges::equal(shown, blank.outputs, isSame))
    return decoder->doubt();
  constexpr int kMostInTrial = 100;
  if (boxes > kMostInTrial)
    return concat(boxes, " confident detections in a test image of three objects");
  constexpr int kMostInBlank = 10;
  const auto inBlank = sureBoxesIn(blank.outputs);
  return inBlank > kMostInBlank ? concat(inBlank, " confident detections in a blank image") : "";
}

}  // namespace

DecoderSpec trialDecoding() {
  return {.confidence = 0.02F, .maxResults = 200};
}

bool isJudged(const Recognition& found) {
  const Family& family = *found.family;
  const bool needsSettings = family.name == "lite-3dmm" || family.name == "posenet";
  return found.makeDecoder && found.external == nullptr && !needsSettings &&
         (family.findsObjects() || classifies(family.task));
}

Recognition judged(const Family& family, const FamilyMatch& match, const Evidence& blank,
                   std::span<const Tensor> shown) {
  Evidence evidence{shown, blank.input, blank.hints};
  evidence.hints.units = match.units;
  FamilyMatch closer = family.explain(evidence);
  if (closer.level == FamilyMatch::Level::No)
    return {.family = &family,
            .match = match,
            .doubt = "outputs that do not match the expected layout"};
  closer.level = std::min(closer.level, match.level);
  closer.units = match.units;
  Recognition found{&family, closer,
                    DecoderMaker(std::bind_front(&Family::explain, &family), closer, evidence),
                    nullptr, closer.doubt};
  if (family.task != Task::Raw && std::ranges::any_of(shown, isMostlyNan))
    found.doubt = "values that are not numbers (NaN)";
  if (found.doubt.empty() && isJudged(found)) found.doubt = doubtOfResults(found, blank, shown);
  return found;
}

std::string describeDoubt(std::string_view family, const std::string& doubt) {
  return concat("gives ", doubt, " when it is decoded as ", family,
                ", so its results may be wrong. Compare other decoders with 'vidette inspect MODEL "
                "--sample PICTURE'");
}

}  // namespace vidette
