#pragma once

#include <functional>

#include "vidette/nvr_job.hpp"
#include "vidette/pipeline.hpp"

namespace vidette::nvr {

/// Records, analyses and serves until `wait` returns, which is given the page's URL, if there is
/// one. False if there were errors, and no frame was ever analysed. Throws if it cannot start.
bool run(const NvrJob& job, const std::function<void(const Notice&)>& tell,
         const std::function<void(const std::string& url)>& wait);

}  // namespace vidette::nvr
