#include "model/carried_state.hpp"

namespace vidette {

std::vector<Tensor> CarriedState::applyTo(std::span<const Tensor> inputs,
                                          const InputRoles& roles) const {
  std::vector<Tensor> tensors(inputs.begin(), inputs.end());
  for (std::size_t i = 0; i < values_.size(); ++i) {
    Tensor& input = tensors[roles.states[i].input];
    input.info.shape = values_[i].info.shape;
    input.data = viewOf(values_[i]).data;
  }
  return tensors;
}

void CarriedState::keep(std::span<const Tensor> outputs, const InputRoles& roles) {
  values_.clear();
  for (const InputRoles::State& state : roles.states)
    values_.push_back(copyOf(outputs[state.output]));
}

}  // namespace vidette
