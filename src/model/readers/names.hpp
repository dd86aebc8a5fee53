#pragma once

#include <algorithm>
#include <array>

#include "core/preprocess_spec.hpp"
#include "decoders/common/scores.hpp"
#include "util/json_value.hpp"
#include "util/text.hpp"

// The words that a model-info uses for each choice.

namespace vidette {

template <typename T, std::size_t Count>
using Names = std::array<std::pair<std::string_view, T>, Count>;

inline constexpr Names<Layout, 2> kLayouts{{{"NCHW", Layout::Nchw}, {"NHWC", Layout::Nhwc}}};
inline constexpr Names<ChannelOrder, 3> kOrders{
    {{"RGB", ChannelOrder::Rgb}, {"BGR", ChannelOrder::Bgr}, {"GRAY", ChannelOrder::Gray}}};
inline constexpr Names<Resize, 7> kResizes{{{"stretch", Resize::Stretch},
                                            {"center-crop", Resize::CenterCrop},
                                            {"center-crop-rounded", Resize::CenterCropRounded},
                                            {"letterbox", Resize::Letterbox},
                                            {"letterbox-top-left", Resize::LetterboxTopLeft},
                                            {"line", Resize::Line},
                                            {"tiles", Resize::Tiles}}};
inline constexpr Names<EdgeLimits::Rule, 3> kEdgeRules{{{"fill", EdgeLimits::Rule::Fill},
                                                        {"shrink", EdgeLimits::Rule::Shrink},
                                                        {"line", EdgeLimits::Rule::Line}}};
inline constexpr Names<CropSpec::Align, 5> kAlignments{{{"box", CropSpec::Align::Box},
                                                        {"face", CropSpec::Align::Face},
                                                        {"hand", CropSpec::Align::Hand},
                                                        {"body", CropSpec::Align::Body},
                                                        {"text", CropSpec::Align::Text}}};
inline constexpr Names<Filter, 3> kFilters{{{"bilinear", Filter::Bilinear},
                                            {"smooth-bilinear", Filter::SmoothBilinear},
                                            {"smooth-bicubic", Filter::SmoothBicubic}}};
inline constexpr Names<Normalization, 4> kNormalizations{
    {{"imagenet", kImageNet}, {"0..1", kZeroToOne}, {"-1..1", kMinusOneToOne}, {"0..255", kBytes}}};
inline constexpr Names<Scores, 3> kScores{{{"probabilities", Scores::Probabilities},
                                           {"percentages", Scores::Percentages},
                                           {"logits", Scores::Logits}}};

template <typename T, std::size_t Count>
T choice(const JsonValue& json, const Names<T, Count>& names) {
  std::vector<std::string> known;
  for (const auto& [name, value] : names) {
    if (lowercase(trim(json.string())) == lowercase(name)) return value;
    known.emplace_back(name);
  }
  json.refuse("one of " + join(known));
}

template <typename T, std::size_t Count>
std::string nameIn(const Names<T, Count>& names, const T& value) {
  const auto found = std::ranges::find(names, value, &std::pair<std::string_view, T>::second);
  return std::string(found != names.end() ? found->first : "");
}

}  // namespace vidette
