#pragma once

#include "model/model_info.hpp"

namespace vidette {

class UnstatedNormalization : public Error {
 public:
  using Error::Error;
};

/// The input's size with its dynamic sides filled in.
Size concreteSize(const InputRoles& inputs, const Description& facts,
                  const TrainingDefaults* defaults);

/// Settles how a picture becomes the input: by the description, else by the family's habits.
/// Throws UnstatedNormalization if neither says how it is normalised.
void settlePreprocessing(ModelInfo& info, const Family& family, const TensorInfo& picture);

/// Its name in a model-info, or else its numbers.
std::string describe(const Normalization& normalization);

}  // namespace vidette
