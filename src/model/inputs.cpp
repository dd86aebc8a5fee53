#include "model/inputs.hpp"

#include <algorithm>
#include <array>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace vidette {
namespace {

using Role = InputRoles::Role;

std::string describeInputs(const Network& network) {
  std::vector<std::string> parts;
  for (const TensorInfo& input : network.inputs) parts.push_back(describe(input));
  return join(parts);
}

std::size_t findPicture(const Network& network, const Fact<std::string>& name) {
  const auto& inputs = network.inputs;
  const auto found = std::ranges::find_if(inputs, [&](const TensorInfo& input) {
    return name.value && inputs.size() > 1 ? input.name == *name.value : input.shape.size() == 4;
  });
  if (found == inputs.end() || found->shape.size() != 4) {
    fail("the model takes ", describeInputs(network),
         "; expected a picture, [N,3,H,W] or [N,H,W,3]",
         name.value ? ", named '" + *name.value + "' as in " + name.origin : "");
  }
  return found - inputs.begin();
}

Layout layoutOf(const TensorInfo& picture, Description& facts) {
  const Shape& shape = picture.shape;
  const bool channelsLast = shape[1] != 3 && shape[3] == 3;
  const Layout layout =
      facts.layout.orElse(channelsLast ? Layout::Nhwc : Layout::Nchw, "the input's shape");
  const std::int64_t channels = shape[layout == Layout::Nchw ? 1 : 3];
  if (channels != 3 && channels != kDynamic) {
    fail("the model takes ", describe(picture), "; expected three colour channels, as ",
         layout == Layout::Nchw ? "[N,3,H,W]" : "[N,H,W,3]", " (from ", facts.layout.origin, ")");
  }
  return layout;
}

Role roleOf(const TensorInfo& input) {
  if (input.name == "pixel_mask" && input.shape.size() == 3) return Role::Mask;
  if (input.name == "orig_target_sizes" && input.shape.size() == 2) return Role::WidthHeight;
  fail("the model has a second input, ", describe(input),
       ", that cannot be made from a picture. Known ones are pixel_mask and orig_target_sizes.");
}

}  // namespace

InputRoles InputRoles::of(const Network& network, Description& facts) {
  InputRoles result;
  result.picture = findPicture(network, facts.inputName);
  const TensorInfo& picture = network.inputs[result.picture];
  result.layout = layoutOf(picture, facts);
  const auto fixed = [&](std::size_t axis, int limit) {
    if (picture.shape[axis] > limit || picture.shape[axis] == 0) {
      fail("the model takes ", describe(picture), "; axis ", axis, " must be from 1 to ", limit);
    }
    return std::max(static_cast<int>(picture.shape[axis]), 0);
  };
  constexpr int kMaxBatch = 256;
  const std::size_t height = result.layout == Layout::Nchw ? 2 : 1;
  result.fixedBatch = fixed(0, kMaxBatch);
  result.fixedSize = {fixed(height + 1, kMaxInputSide), fixed(height, kMaxInputSide)};
  for (const TensorInfo& input : network.inputs) {
    result.roles.push_back(&input == &picture ? Role::Picture : roleOf(input));
  }
  return result;
}

InputTensors::InputTensors(const Network& network, InputRoles roles)
    : network_(network), roles_(std::move(roles)), memory_(network.inputs.size()) {
  for (const TensorInfo& input : network.inputs) tensors_.push_back({input});
}

Shape InputTensors::shapeOf(std::size_t index, std::int64_t batch, Size size) const {
  if (roles_.roles[index] == Role::Picture) return pictureShape(roles_.layout, batch, size);
  if (roles_.roles[index] == Role::WidthHeight) return {batch, 2};
  // Some exports fix the mask at a small size of their own.
  const Shape& declared = network_.inputs[index].shape;
  const auto side = [](std::int64_t fixed, int own) {
    return fixed == kDynamic ? own : std::min<std::int64_t>(fixed, kMaxInputSide);
  };
  return {batch, side(declared[1], size.height), side(declared[2], size.width)};
}

bool InputTensors::reshape(std::size_t batch, Size size) {
  if (batch == batch_ && size == size_) return false;
  const bool renew = size != size_ || batch > capacity_;
  for (std::size_t i = 0; i < tensors_.size(); ++i) {
    Tensor& tensor = tensors_[i];
    tensor.info.shape = shapeOf(i, static_cast<std::int64_t>(batch), size);
    if (!renew) continue;
    memory_[i] = hwy::AllocateAligned<std::uint8_t>(tensor.info.byteCount());
    if (!memory_[i]) throw std::bad_alloc();
    tensor.data = memory_[i].get();
    // A fixed batch runs its unused items too, and must not meet garbage there.
    if (roles_.roles[i] == Role::Picture) std::fill_n(memory_[i].get(), tensor.info.byteCount(), 0);
    if (roles_.roles[i] == Role::Mask) fillWith(tensor, std::array{1.0F});
    if (roles_.roles[i] == Role::WidthHeight) {
      fillWith(tensor, std::array{static_cast<float>(size.width), static_cast<float>(size.height)});
    }
  }
  if (renew) capacity_ = batch;
  batch_ = batch;
  size_ = size;
  return renew;
}

}  // namespace vidette
