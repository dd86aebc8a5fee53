#include "preprocess/preprocessor.hpp"

#include <algorithm>
#include <cstring>

#include "core/device_picture.hpp"
#include "preprocess/kernel.hpp"
#include "preprocess/warp.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

/// Copies the parts of `row` that lie outside the content into each row of one plane.
void padPlane(const Placement& placement, std::span<const std::byte> row, std::byte* plane) {
  const std::size_t pixelBytes = row.size() / placement.input.width;
  const Rect& content = placement.content;
  const std::size_t contentEnd = content.right() * pixelBytes;
  for (int y = 0; y < placement.input.height; ++y, plane += row.size()) {
    if (y < content.y || y >= content.bottom()) {
      std::memcpy(plane, row.data(), row.size());
    } else {
      std::memcpy(plane, row.data(), content.x * pixelBytes);
      std::memcpy(plane + contentEnd, row.data(), row.size() - contentEnd);
    }
  }
}

bool needsWarp(const PreprocessSpec& spec, const Placement& placement) {
  return placement.turned || spec.order == ChannelOrder::Gray;
}

}  // namespace

Preprocessor::Preprocessor(const PreprocessSpec& spec) : spec_(spec) {
  constexpr std::array kTypes{DataType::Float32, DataType::Float16, DataType::Uint8,
                              DataType::Int8};
  if (std::ranges::find(kTypes, spec.type) == kTypes.end()) {
    fail("the model takes its picture as ", nameOf(spec.type),
         "; expected float32, float16, uint8 or int8");
  }
}

Preprocessor::~Preprocessor() = default;

void Preprocessor::writePadding(const Placement& placement, void* item) const {
  if (placement.content == Rect::of(placement.input) || needsWarp(spec_, placement)) return;
  Triple padding{};
  for (std::size_t i = 0; i < 3; ++i) padding[i] = spec_.normalization(spec_.padding, i);

  const std::size_t planes = spec_.layout == Layout::Nchw ? 3 : 1;
  const std::size_t channels = 3 / planes;
  const TensorInfo rowInfo{
      "", spec_.type, {placement.input.width, static_cast<int>(channels)}, spec_.quantization};
  std::vector<std::byte> row(rowInfo.byteCount());
  for (std::size_t plane = 0; plane < planes; ++plane) {
    fillWith({rowInfo, row.data()}, std::span(padding).subspan(plane, channels));
    padPlane(placement, row,
             static_cast<std::byte*>(item) + plane * row.size() * placement.input.height);
  }
}

void Preprocessor::writeContent(const ImageView& image, const Placement& placement, void* item) {
  if (image.device != nullptr) return writeFromDevice(image, placement, item);
  if (needsWarp(spec_, placement)) {
    warp(spec_, image, placement, item, scratch_);
  } else {
    runKernel(planFor(image, placement), image, item, scratch_);
  }
  if (!spec_.finish) return;
  writePadding(placement, item);  // The last run may have changed it.
  spec_.finish(
      {{"", spec_.type, pictureShape(spec_.layout, 1, placement.input, spec_.channels())}, item});
}

// The GPU crops, turns, resizes and converts. What is left is to normalise a small picture.
void Preprocessor::writeFromDevice(const ImageView& image, const Placement& placement, void* item) {
  const Rect& content = placement.content;
  const Mapping toTensor = Mapping::translation(content.x, content.y);
  resampled_.resize(std::size_t{4} * content.width * content.height);
  image.device->read({content.size(), toTensor.then(placement.toTensor.inverse()), placement.region,
                      placement.turned ? std::optional(spec_.padding) : std::nullopt,
                      placement.turned ? Filter::Bilinear : spec_.filter},
                     resampled_.data());
  const Placement flat{Rect::of(content.size()), placement.input, content, toTensor};
  if (placement.turned) writePadding(flat, item);
  writeContent(ImageView::packed(resampled_.data(), content.size(), 4), flat, item);
}

const Plan& Preprocessor::planFor(const ImageView& image, const Placement& placement) {
  constexpr std::size_t kKeptPlans = 8;
  auto found = std::ranges::find_if(
      plans_, [&](const auto& plan) { return plan->serves(image, placement); });
  if (found == plans_.end()) {
    if (plans_.size() == kKeptPlans) plans_.pop_back();
    found = plans_.insert(plans_.end(), std::make_unique<Plan>(spec_, image, placement));
  }
  std::rotate(plans_.begin(), found, found + 1);
  return *plans_.front();
}

}  // namespace vidette
