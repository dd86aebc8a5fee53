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
    Background,  ///< Of keyframes, except while someone watches it alone.
    Off,
  };

  Source source{};
  std::string name{};       ///< For people. By default its id.
  std::string substream{};  ///< A location to analyse, while the source's own is recorded.
  Analysis analysis = Analysis::Full;
  bool record = true;
};

struct NvrUser {
  std::string name{};
  std::string password{};
  bool viewer = false;  ///< Sees all, and changes nothing.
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

  Stage peopleModel{};             ///< Embeds people, to find them again. Unused without a model.
  Stage textModel{};               ///< Embeds objects, to find them by words. Likewise.
  double leastPersonHeight = 0.1;  ///< Of the frame's, to be embedded.

  std::vector<std::string> notes{};  ///< What the file says that has no effect.

  std::vector<NvrUser> users{};  ///< Besides `user`.
  std::string url{};             ///< Where people reach the page. By default where it listens.
  std::string tlsCertificate{};  ///< A PEM file, like the next. With both, it serves HTTPS.
  std::string tlsKey{};
  std::vector<std::string> proxies{};  ///< Addresses whose X-Forwarded-For is believed.
  double likelySimilarity = 0.75;      ///< From this on, two people are likely to be one.
};

/// Reads a job file with the NVR's keys, or a JSON file of the AMD framework's NVR. Throws
/// UsageError with the line of what is wrong.
VIDETTE_API NvrJob loadNvrJob(const std::string& path);

}  // namespace vidette
