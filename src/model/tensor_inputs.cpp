#include "model/tensor_inputs.hpp"

#include <algorithm>

#include "util/fail.hpp"

namespace vidette {
namespace {

/// The input as it is for one item. A tensor of another shape with as many values will do.
TensorInfo concrete(TensorInfo input, const TensorInfo& given, std::size_t batch) {
  Shape& shape = input.shape;
  if (shape.size() > 1 && (shape[0] == kDynamic || batch > 1)) shape[0] = 1;
  for (std::size_t axis = 0; axis < shape.size() && shape.size() == given.shape.size(); ++axis) {
    if (shape[axis] == kDynamic) shape[axis] = given.shape[axis];
  }
  const auto longAxes = [](Shape extents) {
    std::erase(extents, 1);
    return extents;
  };
  // The same extents in another order are another layout, not a flattening.
  const bool shuffled = longAxes(shape) != longAxes(given.shape) &&
                        longAxes(shape).size() == longAxes(given.shape).size();
  if (std::ranges::count(shape, kDynamic) > 0 || input.elementCount() != given.elementCount() ||
      shuffled)
    fail("the model takes ", describe(input), ", but was given ", describe(given));
  return input;
}

}  // namespace

const Tensor& TensorInputs::pick(std::span<const HeldTensor> item, std::size_t index) const {
  const auto find = [&](const TensorInfo& input) {
    return std::ranges::find(item, input.name,
                             [](const HeldTensor& held) { return held.view.info.name; });
  };
  if (std::ranges::all_of(inputs_,
                          [&](const TensorInfo& input) { return find(input) != item.end(); }))
    return find(inputs_[index])->view;
  if (item.size() != inputs_.size())
    fail("the model takes ", inputs_.size(), " tensors, but was given ", item.size());
  return item[index].view;
}

std::string TensorInputs::reasonToRead(std::span<const HeldTensor> item, std::size_t batch) const {
  for (std::size_t index = 0; index < inputs_.size(); ++index) {
    const Tensor& given = pick(item, index);
    if (!given.memory) continue;
    if (given.memory->device() != network_.memory)
      return concat("a tensor is on ", given.memory->device(), " and the model on ",
                    network_.device);
    if (batch > 1 || !network_.takes(given)) return "batches are made and split on the host";
    if (given.info.type != inputs_[index].type) return "a tensor's type is changed on the host";
  }
  return {};
}

std::span<const Tensor> TensorInputs::gather(std::span<const std::span<const HeldTensor>> items,
                                             std::size_t batch) {
  tensors_.clear();
  copies_.clear();
  for (std::size_t index = 0; index < inputs_.size(); ++index) {
    const Tensor& first = pick(items[0], index);
    const TensorInfo one = concrete(inputs_[index], first.info, batch);
    if (batch == 1 && first.info.type == one.type) {
      tensors_.push_back(network_.takes(first)
                             ? Tensor{one, first.data, first.memory}
                             : Tensor{one, const_cast<std::byte*>(first.bytes())});
      continue;
    }
    TensorInfo all = one;
    if (batch > 1) all.shape.at(0) = static_cast<std::int64_t>(batch);
    auto* next = static_cast<std::byte*>(
        tensors_.emplace_back(copies_.emplace_back(pool_.takeAligned(all)).view).data);
    for (std::size_t i = 0; i < batch; ++i, next += one.byteCount()) {
      const Tensor& given = pick(items[std::min(i, items.size() - 1)], index);
      if (given.info.shape != first.info.shape)
        fail("one batch cannot hold ", describe(first.info), " and ", describe(given.info));
      if (given.info.type == one.type) {
        std::copy_n(given.bytes(), one.byteCount(), next);
      } else {
        fillWith({one, next}, realValues(given, scratch_));
      }
    }
  }
  return tensors_;
}

}  // namespace vidette
