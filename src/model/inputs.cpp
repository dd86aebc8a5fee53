#include "model/inputs.hpp"

#include <algorithm>
#include <array>

#include "util/fail.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

using Role = InputRoles::Role;

std::string describeInputs(const Network& network) {
  std::vector<std::string> parts;
  for (const TensorInfo& input : network.inputs) parts.push_back(describe(input));
  return join(parts);
}

std::size_t findMain(const Network& network, const Fact<std::string>& name, bool sound) {
  const auto& inputs = network.inputs;
  const auto found = std::ranges::find_if(inputs, [&](const TensorInfo& input) {
    if (name.value && inputs.size() > 1) return input.name == *name.value;
    return sound ? input.name != "attention_mask" : input.shape.size() == 4;
  });
  if (found == inputs.end() || (sound ? found->shape.empty() : found->shape.size() != 4)) {
    fail("the model takes ", describeInputs(network),
         sound ? "; expected sound, such as [N,T]" : "; expected a picture, [N,3,H,W] or [N,H,W,3]",
         name.value ? ", named '" + *name.value + "' as in " + name.origin : "");
  }
  return found - inputs.begin();
}

void readChannels(const TensorInfo& picture, Description& facts, InputRoles& roles) {
  const Shape& shape = picture.shape;
  const bool channelsLast = shape[1] != 3 && (shape[3] == 3 || (shape[3] == 1 && shape[1] != 1));
  roles.layout =
      facts.layout.orElse(channelsLast ? Layout::Nhwc : Layout::Nchw, "the input's shape");
  const std::int64_t channels = shape[roles.layout == Layout::Nchw ? 1 : 3];
  if (channels != 3 && channels != 1 && channels != kDynamic) {
    fail("the model takes ", describe(picture), "; expected three colour channels or one grey, as ",
         roles.layout == Layout::Nchw ? "[N,3,H,W]" : "[N,H,W,3]", " (from ", facts.layout.origin,
         ")");
  }
  if (channels == 1) facts.order = {ChannelOrder::Gray, "the input's shape"};
  if (channels == 3 && facts.order.value == ChannelOrder::Gray)
    fail("the model takes ", describe(picture), ", but ", facts.order.origin, " says grey");
  roles.channels = facts.order.value == ChannelOrder::Gray ? 1 : 3;
}

/// The output that is an input's next value: of its type and shape, and with the most of its name,
/// as in h and hn, r1i and r1o, or state_in and state_out.
std::optional<std::size_t> nextValueOf(const TensorInfo& input, const Network& network,
                                       const InputRoles& roles) {
  const auto fit = [](std::int64_t a, std::int64_t b) {
    return a == b || a == kDynamic || b == kDynamic;
  };
  std::optional<std::size_t> best;
  std::ptrdiff_t mostShared = 0;
  for (std::size_t i = 0; i < network.outputs.size(); ++i) {
    const TensorInfo& output = network.outputs[i];
    if (output.type != input.type || !std::ranges::equal(output.shape, input.shape, fit) ||
        std::ranges::count(roles.states, i, &InputRoles::State::output) > 0)
      continue;
    const std::ptrdiff_t shared =
        std::max(std::ranges::mismatch(input.name, output.name).in1 - input.name.begin(),
                 std::mismatch(input.name.rbegin(), input.name.rend(), output.name.rbegin(),
                               output.name.rend())
                         .first -
                     input.name.rbegin());
    if (shared <= mostShared || 2 * shared < std::ssize(input.name)) continue;
    best = i;
    mostShared = shared;
  }
  return network.outputs.size() > roles.states.size() + 1 ? best : std::nullopt;
}

Role roleOf(const Network& network, bool sound, InputRoles& roles) {
  const std::size_t index = roles.roles.size();
  const TensorInfo& input = network.inputs[index];
  if (index == roles.main) return Role::Main;
  if (sound && (input.name == "sr" || input.name == "sample_rate") && input.shape.size() <= 1)
    return Role::Rate;
  if (sound && input.name == "attention_mask" && input.shape.size() == 2) return Role::Mask;
  if (!sound && input.name == "pixel_mask" && input.shape.size() == 3) return Role::Mask;
  if (!sound && input.name == "orig_target_sizes" && input.shape.size() == 2)
    return Role::WidthHeight;
  if (const std::optional<std::size_t> output = nextValueOf(input, network, roles)) {
    roles.states.push_back({index, *output});
    return Role::State;
  }
  fail("the model has a second input, ", describe(input), ", that cannot be made from ",
       sound ? "sound. Known ones are attention_mask, sr"
             : "a picture. Known ones are pixel_mask, orig_target_sizes",
       ", and a recurrent state that has an output with the same shape and a similar name.");
}

}  // namespace

bool takesSound(const Network& network) {
  const auto isPicture = [](const TensorInfo& input) {
    const Shape& shape = input.shape;
    if (shape.size() == 3) return shape.front() == 3 || shape.back() == 3;
    return shape.size() > 3 &&
           Shape(shape.begin() + 1, shape.end()) != Shape{1, 96, 64};  // YAMNet's.
  };
  return !network.inputs.empty() && std::ranges::none_of(network.inputs, isPicture);
}

InputRoles InputRoles::of(const Network& network, Description& facts, bool sound) {
  InputRoles result;
  result.main = findMain(network, facts.inputName, sound);
  const TensorInfo& main = network.inputs[result.main];
  const auto fixed = [&](std::size_t axis, int limit) {
    if (main.shape[axis] > limit || main.shape[axis] == 0) {
      fail("the model takes ", describe(main), "; axis ", axis, " must be from 1 to ", limit);
    }
    return std::max(static_cast<int>(main.shape[axis]), 0);
  };
  constexpr int kMaxBatch = 256;
  result.fixedBatch = main.shape.size() > 1 ? fixed(0, kMaxBatch) : 1;
  if (!sound) {
    readChannels(main, facts, result);
    const std::size_t height = result.layout == Layout::Nchw ? 2 : 1;
    result.fixedSize = {fixed(height + 1, kMaxInputSide), fixed(height, kMaxInputSide)};
  }
  while (result.roles.size() < network.inputs.size())
    result.roles.push_back(roleOf(network, sound, result));
  if (!result.states.empty() && result.fixedBatch > 1)
    fail("the model keeps state between inferences, so it needs a batch of 1 and not ",
         result.fixedBatch);
  if (!result.states.empty()) result.fixedBatch = 1;
  return result;
}

Shape InputRoles::shapeOf(const TensorInfo& input, std::size_t index, std::int64_t batch,
                          Size size) const {
  if (roles[index] == Role::Rate || roles[index] == Role::State) {
    Shape shape = input.shape;
    std::ranges::replace(shape, kDynamic, 1);
    return shape;
  }
  if (Shape shape = soundShape; !shape.empty()) {
    if (roles[index] == Role::Mask) return {batch, size.width};
    if (shape.size() > 1) shape[0] = batch;
    std::ranges::replace(shape, kDynamic, size.width);
    return shape;
  }
  if (roles[index] == Role::Main) return pictureShape(layout, batch, size, channels);
  if (roles[index] == Role::WidthHeight) return {batch, 2};
  // Some exports fix the mask at a small size of their own.
  const Shape& declared = input.shape;
  const auto side = [](std::int64_t fixed, int own) {
    return fixed == kDynamic ? own : std::min<std::int64_t>(fixed, kMaxInputSide);
  };
  return {batch, side(declared[1], size.height), side(declared[2], size.width)};
}

void InputRoles::fillAuxiliary(const Tensor& tensor, std::size_t index, Size size) const {
  if (roles[index] == Role::Mask) fillWith(tensor, std::array{1.0F});
  if (roles[index] == Role::Rate) fillWith(tensor, std::array{static_cast<float>(soundRate)});
  if (roles[index] == Role::WidthHeight)
    fillWith(tensor, std::array{static_cast<float>(size.width), static_cast<float>(size.height)});
}

InputTensors::InputTensors(const Network& network, InputRoles roles)
    : network_(network),
      roles_(std::move(roles)),
      bytes_(network.inputs.size()),
      memory_(network.inputs.size()) {
  for (const TensorInfo& input : network.inputs) tensors_.push_back({input});
}

Tensor InputTensors::item(std::size_t index) const {
  const Tensor& main = tensors_[roles_.main];
  return main.info.shape.size() > 1 ? main.batchItem(index) : main;
}

bool InputTensors::reshape(std::size_t batch, Size size) {
  if (batch == batch_ && size == size_) return false;
  const bool renew = size != size_ || batch > capacity_;
  for (std::size_t i = 0; i < tensors_.size(); ++i) {
    Tensor& tensor = tensors_[i];
    tensor.info.shape =
        roles_.shapeOf(network_.inputs[i], i, static_cast<std::int64_t>(batch), size);
    if (!renew) continue;
    // Cameras of several shapes take turns, and must not cost an allocation each time.
    if (const std::size_t bytes = tensor.info.byteCount(); bytes > bytes_[i]) {
      memory_[i] = hwy::AllocateAligned<std::uint8_t>(bytes);
      if (!memory_[i]) throw std::bad_alloc();
      bytes_[i] = bytes;
      // A fixed batch runs its unused items too, and must not meet garbage there.
      std::fill_n(memory_[i].get(), bytes, 0);
    }
    tensor.data = memory_[i].get();
    roles_.fillAuxiliary(tensor, i, size);
  }
  if (renew) capacity_ = batch;
  batch_ = batch;
  size_ = size;
  return renew;
}

}  // namespace vidette
