#pragma once

#include "decoders/common/skeletons.hpp"

namespace vidette {

/// A family's head, and what a model-info would say in other keys.
struct KnownHead {
  std::string_view json{};  ///< As a model-info's output.head.
  std::string_view label{};
  const Skeleton* skeleton = nullptr;
  /// How sure it is to fit the shapes. Null for Likely.
  FamilyMatch::Level (*level)(const Evidence&) = nullptr;
};

/// Matches the head, changed by whatever the evidence's hints say.
FamilyMatch matchHead(const KnownHead& known, const Evidence& evidence);

}  // namespace vidette
