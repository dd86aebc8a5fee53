#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "vidette/catalog.hpp"
#include "vidette/job.hpp"

// These structs gain members over time, at their ends: initialise them by name, not by position.

namespace vidette {

struct NvrCamera {
  enum class Analysis : std::uint8_t {
    Full,
    Background,  ///< Keyframes only, except while someone views this camera on its own.
    Off,
  };

  Source source{};
  std::string name{};       ///< Display name. By default its id.
  std::string substream{};  ///< A location to analyse, while the source's own is recorded.
  Analysis analysis = Analysis::Full;
  bool record = true;
};

struct NvrUser {
  std::string name{};
  std::string password{};
  bool viewer = false;  ///< Read-only access.
};

/// What `vidette nvr` does.
struct NvrJob {
  Job job{};  ///< What the cameras share. It has no sources.
  std::vector<NvrCamera> cameras{};
  StorageOptions storage{};
  double backgroundSeconds = 5;
  double inferencesPerSecond = 0;  ///< For each camera. 0 is as many as the machine can do.

  std::string listen = "8080";  ///< "[HOST:]PORT", or "off".
  std::string user{};
  std::string password{};
  std::string changes{};  ///< A file that keeps what is changed through the API.

  Stage peopleModel{};             ///< Re-identification model for person search. Optional.
  Stage textModel{};               ///< Image-text model for search by description. Optional.
  double leastPersonHeight = 0.1;  ///< Minimum for person search, as a fraction of frame height.

  std::vector<std::string> notes{};  ///< Notes about settings in the file that have no effect.

  std::vector<NvrUser> users{};  ///< Besides `user`.
  std::string url{};             ///< Where people reach the page. By default where it listens.
  std::string tlsCertificate{};  ///< A PEM file, as is `tlsKey`. With both, it serves HTTPS.
  std::string tlsKey{};
  std::vector<std::string> proxies{};  ///< Addresses whose X-Forwarded-For is trusted.
  double likelySimilarity = 0.75;      ///< Minimum similarity for "likely the same person".
};

/// Reads a job file with the NVR's keys, or a JSON file of the AMD framework's NVR. Throws
/// UsageError with the line of what is wrong.
VIDETTE_API NvrJob loadNvrJob(const std::string& path);

}  // namespace vidette
