#pragma once

#include "monitor/system_files.hpp"
#include "vidette/monitor.hpp"

namespace vidette {

/// The cards that the kernel's DRM lists below `root`. `seconds` have passed since the last round.
std::vector<GpuReading> readDrmCards(const std::filesystem::path& root, Rises& rises,
                                     double seconds);

/// NVIDIA's driver tells DRM nothing. Empty without its library.
std::vector<GpuReading> readNvidiaCards();

}  // namespace vidette
