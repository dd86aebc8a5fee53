#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "util/url.hpp"

namespace vidette {

class CameraFeed;

struct SharedCamera {
  std::shared_ptr<CameraFeed> feed{};
  std::int64_t keyframeEveryNs = 0;  ///< If it is set, the other frames are left out.
};

/// A source's location that is not a file or a folder.
struct LiveLocation {
  enum class Kind : std::uint8_t { Rtsp, OtherUrl, Camera, Microphone, Fragment, Shared };

  Kind kind = Kind::Fragment;
  Url url{};
  std::string text{};  ///< A device's name, or the fragment.
  std::string name{};  ///< For results and messages. It holds no secret.

  SharedCamera shared{};

  /// Nothing for a path. Throws UsageError for a URL that cannot be read.
  static std::optional<LiveLocation> of(const std::string& location);
  /// By its form alone, whether or not there is such a file.
  static bool looksLikeOne(const std::string& location);

  /// Another program's message about it, made fit to show.
  std::string censored(std::string message) const;
};

}  // namespace vidette
