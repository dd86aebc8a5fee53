#pragma once

#include "model/inputs.hpp"

namespace vidette {

/// What a recurrent model remembers of one stream. Its runs must come one after another.
class CarriedState {
 public:
  /// The inputs with this state in place of the blank one. They last until keep().
  std::vector<Tensor> applyTo(std::span<const Tensor> inputs, const InputRoles& roles) const;
  void keep(std::span<const Tensor> outputs, const InputRoles& roles);

 private:
  std::vector<OwnedTensor> values_;  ///< Empty before the first run.
};

}  // namespace vidette
