#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "vidette/error.hpp"
#include "vidette/geometry.hpp"
#include "vidette/job.hpp"

// What the command line does besides running a job.

namespace vidette {

/// Such as "0.2.0".
VIDETTE_API std::string version();

struct TrackJob {
  std::string detections{};  ///< A MOTChallenge detection file.
  std::string mot{};         ///< Where the tracks go. "-" is standard output.
  double framesPerSecond = 0;
  Size frameSize{};          ///< If it is known, tracks end at the edges.
  float confidence = 0.25F;  ///< Boxes below this, down to 0.1, only continue tracks.
  bool refine = false;       ///< Join broken tracks and fill short gaps, in a second pass.
};

struct TrackSummary {
  std::uint64_t frames = 0;
  std::uint64_t tracks = 0;
  double trackingSeconds = 0;  ///< Without reading and writing.
};

/// Tracks boxes that another detector found.
VIDETTE_API TrackSummary trackFile(const TrackJob& job);

struct PreviewJob {
  /// Its first source is drawn, with that source's site. A model runs only if it has stages.
  Job job{};
  std::string picture{};  ///< A .png or .jpg file.
  double atSeconds = 1;   ///< Time of the frame to draw on. A shorter video uses its last.
  double seconds = 30;    ///< Length of video to analyse. Records are read to their end.
};

/// Draws a frame with a coordinate grid, the site's shapes and the tracks' paths.
VIDETTE_API void preview(const PreviewJob& job,
                         const std::function<void(const std::string&)>& note);

struct Check {
  enum class Status : std::uint8_t {
    Good,
    Limited,  ///< Something optional is missing.
    Broken,
  };

  Status status = Status::Good;
  std::string subject{};
  std::string detail{};  ///< What was found and, if need be, what to do.
};

/// Looks at this installation. It uses no network.
VIDETTE_API std::vector<Check> diagnose();

/// The path of a short video with people, cars and bicycles. Throws if it is not installed.
VIDETTE_API std::string sampleClip();
/// Writes a drawn street, in which three people and three cars pass each way in 24 s, as an MP4
/// file. Throws if another file is there.
VIDETTE_API void writeSampleStreet(const std::string& path);

struct Demo {
  std::string clip{};
  std::string model{};    ///< A name in the catalog.
  bool realTime = false;  ///< The model keeps up with the clip on two cores.
  bool canShow = false;   ///< There is a display.
};

/// Finds the sample clip and fetches the default detector, telling `note` what it does.
VIDETTE_API Demo prepareDemo(const std::function<void(const std::string&)>& note);

}  // namespace vidette
