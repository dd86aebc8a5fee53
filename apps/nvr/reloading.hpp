#pragma once

#include "vidette/nvr_job.hpp"

namespace vidette::nvr {

/// Gives `next` the running job's values of the settings that are read only at the start. Returns
/// the keys of those that differed, as a list in words.
std::string keepWhatNeedsRestart(const NvrJob& running, NvrJob& next);

}  // namespace vidette::nvr
