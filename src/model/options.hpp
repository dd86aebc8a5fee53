#pragma once

#include "vidette/job.hpp"

namespace vidette {

/// A stage, and what its place in a pipeline says about loading its model.
struct ModelOptions : Stage {
  /// Give the outputs as they are. The model need not be of any known family.
  bool undecoded = false;
  bool lowLatency = false;  ///< One frame soon matters more than many frames.
  bool wholeTopK =
      false;  ///< A count of classes that is asked for is not cut by the usual threshold.
};

}  // namespace vidette
