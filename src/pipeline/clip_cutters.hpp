#pragma once

#include "outputs/sink.hpp"

namespace vidette {

/// Cuts each clip at once, from the file itself.
std::unique_ptr<ClipCutter> cutterOfFile(const std::string& path, int videoTrack);

/// Keeps a camera's latest packets in memory, and writes clips on a thread of its own. Those that
/// are under way when it goes end there.
std::unique_ptr<ClipCutter> cutterOfCamera(const Camera& camera, const OutputHost& host);

}  // namespace vidette
