#pragma once

#include <functional>

#include "vidette/nvr_job.hpp"
#include "vidette/pipeline.hpp"

namespace vidette::nvr {

struct Running {
  std::string url{};  ///< Of the page, if there is one.
  /// Goes over to the job that `load` gives, without waiting. It tells what came of that.
  std::function<void(std::function<NvrJob()> load)> reload{};
};

/// Records, analyses and serves until `wait` returns. False if there were errors, and no frame was
/// ever analysed. Throws if it cannot start.
bool run(const NvrJob& job, const std::function<void(const Notice&)>& tell,
         const std::function<void(const Running&)>& wait);

}  // namespace vidette::nvr
