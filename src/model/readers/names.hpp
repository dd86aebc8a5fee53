#pragma once

#include "core/preprocess_spec.hpp"
#include "util/names.hpp"

// The words that a model-info uses for each choice.

namespace vidette {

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

}  // namespace vidette
