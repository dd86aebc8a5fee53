#pragma once

#include "nvr/cameras.hpp"

namespace vidette::nvr {

/// Until it is stopped, tells of what analysis does not: sound that is left out, and the outages
/// of streams that are only recorded.
void watchCameras(const std::stop_token& stop, const Cameras& cameras, const Tell& tell);

}  // namespace vidette::nvr
