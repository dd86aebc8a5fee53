#pragma once

#include "nvr/cameras.hpp"

namespace vidette::nvr {

/// Whether a pipeline's notice says what the watch says. A pipeline forgets an outage when its
/// source is restarted, and so would not tell of its end.
bool tellsOfOutage(const Notice& notice);

/// Until it is stopped, tells of outages and their ends, and of sound that is left out.
void watchCameras(const std::stop_token& stop, const Cameras& cameras, const Tell& tell);

}  // namespace vidette::nvr
