// Separable bilinear resampling from 8-bit components straight into a tensor. Highway compiles
// this file once for each instruction set.

#include "preprocess/kernel.hpp"

#include <hwy/cache_control.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <memory>

#include "preprocess/smooth_rows.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "preprocess/kernel.cpp"
#include <hwy/foreach_target.h>  // Must come before highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace vidette::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, kMaxLanes>;
constexpr std::size_t kLanes = hn::MaxLanes(Floats());
/// Lines that become tensor columns are collected, so that whole cache lines are written.
constexpr std::size_t kStripLines = kMaxLanes;

using Channels = std::array<float*, 3>;

/// A vector of 16-byte windows from anywhere in a row. Plain loads beat a gather severalfold.
template <typename Bytes>
HWY_INLINE hn::Vec<Bytes> loadWindows(Bytes bytes, const std::uint8_t* row,
                                      const std::uint32_t* offsets) {
  if constexpr (hn::MaxLanes(Bytes()) == kWindowBytes) {
    return hn::LoadU(bytes, row + *offsets);
  } else {
    const hn::Half<Bytes> half;
    return hn::Combine(bytes, loadWindows(half, row, offsets + hn::MaxLanes(half) / kWindowBytes),
                       loadWindows(half, row, offsets));
  }
}

template <std::size_t Windows>
void filterRow(const RowFilter& filter, const std::uint8_t* row, const std::uint8_t* later,
               float* HWY_RESTRICT out) {
  const Floats floats;
  const hn::Repartition<std::uint8_t, Floats> bytes;
  const hn::Repartition<std::int16_t, Floats> shorts;
  const hn::RebindToSigned<Floats> ints;
  const std::size_t blocks = filter.offsets.size() / Windows;
  const std::uint32_t* offsets = filter.offsets.data();
  const std::uint8_t* shuffles = filter.shuffles.data();
  const std::int16_t* weights = filter.weights.data();
  for (std::size_t block = 0; block < blocks; block += kLanes / kBlockOutputs) {
    // A reduction skips rows, which the hardware cannot foresee.
    hwy::Prefetch(later + offsets[block]);
    auto pairs = hn::Zero(bytes);
    for (std::size_t window = 0; window < Windows; ++window) {
      const std::size_t at = window * blocks + block;
      pairs =
          hn::Or(pairs, hn::TableLookupBytesOr0(loadWindows(bytes, row, offsets + at),
                                                hn::LoadU(bytes, shuffles + at * kWindowBytes)));
    }
    const std::size_t x = block * kBlockOutputs;
    const auto sums = hn::WidenMulPairwiseAdd(ints, hn::BitCast(shorts, pairs),
                                              hn::LoadU(shorts, weights + 2 * x));
    hn::Store(hn::ConvertTo(floats, sums), floats, out + x);
  }
}

/// The last two filtered rows of a component. Neighbouring lines often share one.
class FilteredRows {
 public:
  FilteredRows() = default;
  FilteredRows(const Component& component, const RowFilter& filter, float* first, float* second)
      : component_(&component), filter_(&filter), values_{first, second} {}

  /// Filters `row` unless it is held already, without displacing `other`. `later` is prefetched.
  const float* get(int row, int other, int later) {
    if (rows_[0] == row) return values_[0];
    if (rows_[1] == row) return values_[1];
    const std::size_t slot = rows_[0] == other ? 1 : 0;
    rows_[slot] = row;
    filter(component_->at(0, row), component_->at(0, later), values_[slot]);
    return values_[slot];
  }

  const float* smooth(const SmoothPlan& plan, std::size_t line, bool inLevels) {
    if (inLevels) {
      smoothLineInLevels(*component_, plan, line, across_, values_[0]);
    } else {
      smoothLine(*component_, plan, line, column_, values_[0]);
    }
    return values_[0];
  }

 private:
  void filter(const std::uint8_t* row, const std::uint8_t* later, float* out) const {
    std::array<std::uint8_t, kWindowBytes> shortRow{};
    if (filter_->rowBytes < kWindowBytes) {
      std::memcpy(shortRow.data(), row, filter_->rowBytes);
      row = shortRow.data();
    }
    if (filter_->windows == 1) return filterRow<1>(*filter_, row, later, out);
    if (filter_->windows == 2) return filterRow<2>(*filter_, row, later, out);
    filterRow<4>(*filter_, row, later, out);
  }

  const Component* component_ = nullptr;
  const RowFilter* filter_ = nullptr;
  std::array<float*, 2> values_{};
  std::array<int, 2> rows_{-1, -1};
  std::vector<float> column_;
  std::vector<std::uint8_t> across_;
};

struct RowPair {
  const float* upper = nullptr;
  const float* lower = nullptr;
  float weight = 0;

  HWY_INLINE hn::Vec<Floats> blend(std::size_t x) const {
    const Floats floats;
    const auto top = hn::Load(floats, upper + x);
    return hn::MulAdd(hn::Sub(hn::Load(floats, lower + x), top), hn::Set(floats, weight), top);
  }
};

/// OpenCV's own arithmetic, which drops bits on the way to a whole level.
void blendInLevels(const RowPair& pair, std::size_t length, float* HWY_RESTRICT out) {
  const Floats floats;
  const hn::RebindToSigned<Floats> ints;
  const auto lower = static_cast<std::int32_t>(std::lrint(pair.weight * (1 << kOpenCvWeightBits)));
  const auto lowerWeight = hn::Set(ints, lower);
  const auto upperWeight = hn::Set(ints, (1 << kOpenCvWeightBits) - lower);
  constexpr int kDropped = kWeightBits - kOpenCvWeightBits + 4;
  for (std::size_t x = 0; x < length; x += kLanes) {
    const auto top =
        hn::ShiftRight<kDropped>(hn::ConvertTo(ints, hn::Load(floats, pair.upper + x)));
    const auto bottom =
        hn::ShiftRight<kDropped>(hn::ConvertTo(ints, hn::Load(floats, pair.lower + x)));
    const auto quarters = hn::Add(hn::ShiftRight<16>(hn::Mul(top, upperWeight)),
                                  hn::ShiftRight<16>(hn::Mul(bottom, lowerWeight)));
    const auto level = hn::ShiftRight<2>(hn::Add(quarters, hn::Set(ints, 2)));
    hn::Store(hn::ConvertTo(floats, hn::ShiftLeft<kWeightBits>(level)), floats, out + x);
  }
}

HWY_INLINE hn::Vec<Floats> mix(const ChannelPlan& channel, hn::Vec<Floats> first,
                               hn::Vec<Floats> second, hn::Vec<Floats> third) {
  const Floats floats;
  auto value = hn::MulAdd(first, hn::Set(floats, channel.gains[0]), hn::Set(floats, channel.bias));
  value = hn::MulAdd(second, hn::Set(floats, channel.gains[1]), value);
  value = hn::MulAdd(third, hn::Set(floats, channel.gains[2]), value);
  return hn::Clamp(value, hn::Set(floats, channel.low), hn::Set(floats, channel.high));
}

template <typename T>
HWY_INLINE auto narrow(hn::Vec<Floats> values) {
  const hn::Rebind<T, Floats> narrowed;
  if constexpr (hwy::IsSame<T, float>()) {
    return values;
  } else if constexpr (hwy::IsSame<T, hwy::float16_t>()) {
    // As bits, because not every target has loads and stores of half floats.
    return hn::BitCast(hn::Rebind<std::uint16_t, Floats>(), hn::DemoteTo(narrowed, values));
  } else {
    return hn::DemoteTo(narrowed, hn::NearestInt(values));
  }
}

/// Stores runs of pixels into a tensor of one type and layout.
template <typename T, Layout Arrangement>
class TensorWriter {
 public:
  using Tag = hn::DFromV<decltype(narrow<T>(hn::Vec<Floats>()))>;
  using Element = hn::TFromD<Tag>;

  TensorWriter(const Placement& placement, void* tensor)
      : width_(placement.input.width),
        area_(width_ * placement.input.height),
        origin_(static_cast<Element*>(tensor) +
                kPixelStep * (placement.content.y * width_ + placement.content.x)) {}

  /// `x` and `y` count from the content's corner.
  HWY_INLINE void store(std::size_t x, std::size_t y, std::size_t count, hn::Vec<Floats> first,
                        hn::Vec<Floats> second, hn::Vec<Floats> third) const {
    const Tag tag;
    Element* out = origin_ + kPixelStep * (y * width_ + x);
    if constexpr (Arrangement == Layout::Nchw) {
      if (HWY_LIKELY(count >= kLanes)) {
        hn::StoreU(narrow<T>(first), tag, out);
        hn::StoreU(narrow<T>(second), tag, out + area_);
        hn::StoreU(narrow<T>(third), tag, out + 2 * area_);
      } else {
        hn::StoreN(narrow<T>(first), tag, out, count);
        hn::StoreN(narrow<T>(second), tag, out + area_, count);
        hn::StoreN(narrow<T>(third), tag, out + 2 * area_, count);
      }
    } else if (HWY_LIKELY(count >= kLanes)) {
      hn::StoreInterleaved3(narrow<T>(first), narrow<T>(second), narrow<T>(third), tag, out);
    } else {
      std::array<Element, 3 * kLanes> whole;
      hn::StoreInterleaved3(narrow<T>(first), narrow<T>(second), narrow<T>(third), tag,
                            whole.data());
      std::copy_n(whole.data(), 3 * count, out);
    }
  }

 private:
  static constexpr std::size_t kPixelStep = Arrangement == Layout::Nchw ? 1 : 3;
  std::size_t width_;
  std::size_t area_;
  Element* origin_;
};

/// Collects lines into a strip.
struct StripWriter {
  Channels strip;
  std::size_t pitch;

  HWY_INLINE void store(std::size_t x, std::size_t line, std::size_t /*count*/,
                        hn::Vec<Floats> first, hn::Vec<Floats> second,
                        hn::Vec<Floats> third) const {
    const std::size_t at = line % kStripLines * pitch + x;
    hn::Store(first, Floats(), strip[0] + at);
    hn::Store(second, Floats(), strip[1] + at);
    hn::Store(third, Floats(), strip[2] + at);
  }
};

class Resampler {
 public:
  Resampler(const Plan& plan, const ImageView& image, std::vector<float>& scratch) : plan_(plan) {
    const std::size_t pitch = plan.paddedLength;
    const std::size_t stripLines = plan.transposed ? kStripLines : 0;
    scratch.resize((3 + stripLines) * 3 * pitch + kMaxLanes);
    void* start = scratch.data();
    std::size_t space = scratch.size() * sizeof(float);
    auto* next = static_cast<float*>(std::align(kMaxLanes * sizeof(float), 1, start, space));
    for (std::size_t i = 0; i < 3; ++i, next += (3 + stripLines) * pitch) {
      if (i < plan.components.size()) {
        rows_[i] = FilteredRows(image.components[i], plan.components[i].filter, next, next + pitch);
      }
      blended_[i] = next + 2 * pitch;
      strip_[i] = next + 3 * pitch;
    }
  }

  template <typename Writer>
  void run(const Writer& tensor) {
    if (!plan_.transposed) return writeLines(0, plan_.lineCount, tensor);
    for (std::size_t first = 0; first < plan_.lineCount; first += kStripLines) {
      const std::size_t count = std::min(kStripLines, plan_.lineCount - first);
      writeLines(first, first + count, StripWriter{strip_, plan_.paddedLength});
      writeStripAsColumns(first, count, tensor);
    }
  }

 private:
  std::array<RowPair, 3> rowsFor(std::size_t line) {
    std::array<RowPair, 3> pairs;
    for (std::size_t i = 0; i < plan_.components.size(); ++i) {
      if (plan_.components[i].rows.empty()) {
        const float* values = rows_[i].smooth(plan_.components[i].smooth, line, plan_.inLevels);
        pairs[i] = {values, values, 0};
        continue;
      }
      const Tap& tap = plan_.components[i].rows[line];
      const Tap& next = plan_.components[i].rows[std::min(line + 1, plan_.lineCount - 1)];
      pairs[i] = {rows_[i].get(tap.first, tap.second, next.first),
                  rows_[i].get(tap.second, tap.first, next.second), tap.weight};
      if (plan_.inLevels) {
        blendInLevels(pairs[i], plan_.lineLength, blended_[i]);
        pairs[i] = {blended_[i], blended_[i], 0};
      }
    }
    if (plan_.components.size() == 1) pairs[1] = pairs[2] = pairs[0];  // Their gains are zero.
    return pairs;
  }

  // The writer and the channels are copies, so that stores cannot alias them out of registers.
  template <typename Writer>
  void writeLines(std::size_t begin, std::size_t end, const Writer writer) {
    const std::array<ChannelPlan, 3> channels = plan_.channels;
    const std::size_t length = plan_.lineLength;
    for (std::size_t line = begin; line < end; ++line) {
      const std::array<RowPair, 3> pairs = rowsFor(line);
      for (std::size_t x = 0; x < length; x += kLanes) {
        const auto first = pairs[0].blend(x);
        const auto second = pairs[1].blend(x);
        const auto third = pairs[2].blend(x);
        writer.store(x, line, length - x, mix(channels[0], first, second, third),
                     mix(channels[1], first, second, third),
                     mix(channels[2], first, second, third));
      }
    }
  }

  template <typename Writer>
  void writeStripAsColumns(std::size_t firstColumn, std::size_t count, const Writer& tensor) const {
    const Floats floats;
    const hn::RebindToSigned<Floats> ints;
    const std::size_t pitch = plan_.paddedLength;
    const auto down = hn::Mul(hn::Iota(ints, 0), hn::Set(ints, static_cast<std::int32_t>(pitch)));
    for (std::size_t y = 0; y < plan_.lineLength; ++y) {
      for (std::size_t line = 0; line < count; line += kLanes) {
        const std::size_t at = line * pitch + y;
        tensor.store(firstColumn + line, y, count - line,
                     hn::GatherIndex(floats, strip_[0] + at, down),
                     hn::GatherIndex(floats, strip_[1] + at, down),
                     hn::GatherIndex(floats, strip_[2] + at, down));
      }
    }
  }

  const Plan& plan_;
  std::array<FilteredRows, 3> rows_;
  Channels blended_{};
  Channels strip_{};
};

template <typename T>
void resampleAs(const Plan& plan, Resampler& resampler, void* tensor) {
  if (plan.layout == Layout::Nchw) {
    resampler.run(TensorWriter<T, Layout::Nchw>(plan.placement, tensor));
  } else {
    resampler.run(TensorWriter<T, Layout::Nhwc>(plan.placement, tensor));
  }
}

void resample(const Plan& plan, const ImageView& image, void* tensor, std::vector<float>& scratch) {
  Resampler resampler(plan, image, scratch);
  if (plan.type == DataType::Float32) return resampleAs<float>(plan, resampler, tensor);
  if (plan.type == DataType::Float16) return resampleAs<hwy::float16_t>(plan, resampler, tensor);
  if (plan.type == DataType::Uint8) return resampleAs<std::uint8_t>(plan, resampler, tensor);
  resampleAs<std::int8_t>(plan, resampler, tensor);
}

std::int64_t target() {
  return HWY_TARGET;
}

}  // namespace
}  // namespace vidette::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vidette {

HWY_EXPORT(resample);
HWY_EXPORT(target);

void runKernel(const Plan& plan, const ImageView& image, void* tensor,
               std::vector<float>& scratch) {
  HWY_DYNAMIC_DISPATCH(resample)(plan, image, tensor, scratch);
}

std::string kernelTarget() {
  return hwy::TargetName(HWY_DYNAMIC_DISPATCH(target)());
}

}  // namespace vidette
#endif
