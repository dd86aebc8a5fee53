#pragma once

#include "media/media.hpp"

namespace vidette::libav {

std::unique_ptr<SkippingDecoder> openCameraDecoder(const TrackFormat& format,
                                                   const MediaRequest& request);

}  // namespace vidette::libav
