#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "vidette/export.h"

// These structs gain members over time, at their ends: initialise them by name, not by position.

namespace vidette {

class Camera;

/// One model.
struct Stage {
  std::string model{};      ///< A file, a catalog name or hf:OWNER/REPO. Empty for the default.
  std::string modelInfo{};  ///< A file, or JSON text.
  std::string labels{};
  std::vector<std::string> classes{};  ///< The names or ids to keep. Empty keeps all.
  std::optional<float> confidence{};   ///< From 0 to 1. By default 0.25.
  int interval = 1;                    ///< Infer on every Nth frame.
  std::string backend = "auto";
  std::string device = "auto";
  std::vector<std::string> backendOptions{};  ///< Each KEY=VALUE, for a named backend.
  std::string module{};                       ///< The family, where the model does not show it.
  std::string settings{};                     ///< For the family's decoder: a file, or JSON text.
  std::string alphabet{};  ///< The characters that text may have. Empty allows all.
  std::string pattern{};   ///< A regular expression that text must match whole.
  std::string gallery{};   ///< A folder of pictures to name embeddings by.

  bool chained = false;  ///< Run on each object of the stage before, not on whole frames.
  /// For a chained stage: run on the objects with these labels instead, from any earlier stage.
  std::vector<std::string> objectClasses{};
  /// For a chained stage: keep a track's result for this many frames. 0 keeps it for good.
  int refresh = 1;

  bool tiles = false;  ///< Also look at a large frame in overlapping tiles, for small objects.
  int tileSize = 0;    ///< In pixels of the frame. 0 is by the model's input.

  /// "auto" is the picture's aspect ratio, where the model allows. Else "native", or such as
  /// "640x384".
  std::string inputShape = "auto";
  bool motion = false;  ///< Infer only where the picture has changed, and keep still objects.
  int workers = 0;      ///< Runs of the model at one time. 0 chooses, here and below.
  int threads = 0;      ///< For each run.

  std::optional<float> nmsThreshold{};  ///< The overlap at which the weaker of two boxes goes.
  int results = 0;                      ///< The most for a frame. 0 is all.
  int batchSize = 1;
  int batchTimeoutMs = 20;  ///< How long to wait for a full batch.
  /// For frames that come too fast: "wait", or "skip" their inference. "auto" skips live ones.
  std::string overload = "auto";
  std::vector<std::string> prompts{};  ///< The classes, in words, for a model that reads text.
  /// Or "bf16" or "fp16", which change only the inside of the model, on a device that has them.
  std::string precision = "fp32";
  /// Raw outputs stay on the GPU in results: each has `memory` in place of `bytes`.
  bool deviceTensors = false;
  /// Each like "person=0.5": a class's own least score, in place of `confidence`.
  std::vector<std::string> classConfidences{};
  /// Each like "car=40", or "40" for every class: the least longer side of a box, in pixels or
  /// like "5%" of the frame's height.
  std::vector<std::string> minSizes{};

  bool operator==(const Stage&) const = default;
};

/// A line to count crossings of, or a polygon to watch.
struct Zone {
  std::string name{};
  std::string points{};  ///< "x,y,x,y,..." in the upright frame, each in pixels or like "50%".
  std::vector<std::string> classes{};  ///< Empty watches all.
  bool foot = false;                   ///< Test the middle of a box's bottom edge, not its centre.
  double dwellSeconds = 0;             ///< For a polygon: a stay this long is an event. 0 is never.
  std::vector<std::string> directions{};  ///< For a line: names for "in" and "out", or none.

  bool operator==(const Zone&) const = default;
};

/// How much video to keep around an event.
struct ClipLength {
  double beforeSeconds = 5;
  double afterSeconds = 5;

  bool operator==(const ClipLength&) const = default;
};

/// Fires once for each track that has met all of its conditions for long enough.
struct Rule {
  std::string name{};
  std::vector<std::string> classes{};  ///< Empty is any.
  std::string zone{};                  ///< A polygon's name. Empty is anywhere.
  std::vector<std::string> with{};     ///< Labels of parts or classifications. It must have all.
  std::vector<std::string> without{};  ///< It must have none.
  double seconds = 0;
  double cooldownSeconds = 0;  ///< The least time between two firings, whatever their tracks.

  std::string line{};       ///< A line's name. The rule then fires at each crossing.
  std::string direction{};  ///< Of that crossing: "in", "out" or the line's name for one.
  int atLeast = 0;          ///< If it is not 0, the rule fires when so many tracks meet it at once.
  double fasterThanKmh = 0;
  /// Each like "mon-fri 22:00-06:00 Europe/Berlin". The rule holds in any of them. Empty is always.
  std::vector<std::string> when{};
  std::vector<std::string> publish{};  ///< URLs that get a message for each firing.
  std::optional<ClipLength> clip{};    ///< For the outputs' `clips`. Two zeros mean no clip.

  bool operator==(const Rule&) const = default;
};

/// What to watch for in a picture.
struct Site {
  std::vector<Zone> lines{};
  std::vector<Zone> zones{};
  std::vector<Rule> rules{};
  double stationarySeconds = 0;  ///< Standing still this long is an event. 0 is never.
  /// Polygons, each written like a Zone's points. A box whose centre is in one is dropped.
  std::vector<std::string> ignore{};
  /// "x,y=X,Y ...": four or more points of the picture, and where they lie in metres.
  std::string ground{};

  bool operator==(const Site&) const = default;
};

/// Files to write. Each is replaced. For the tables, "-" is standard output.
struct Outputs {
  std::string json{};       ///< A record for each frame.
  std::string csv{};        ///< A row for each object.
  std::string mot{};        ///< MOTChallenge rows. A folder if there are several inputs.
  std::string annotated{};  ///< The picture, drawn on: a file, a folder, rtsp:// or rtmp://.
  bool show = false;        ///< Play it in a window.
  bool bulk = false;        ///< Write out masks, maps, embeddings and tensors in the records.

  std::string events{};     ///< A row for each event.
  std::string counts{};     ///< A row for each period, line or zone, direction and class.
  double everySeconds = 0;  ///< The period. 0 is the whole input.
  std::string tracks{};     ///< A row for each tracked object.
  std::string snapshots{};  ///< A folder for each track's best crop, and the frames of rules.

  std::vector<std::string> blur{};  ///< Classes to hide in every picture that is written or shown.
  std::vector<std::string> pixelate{};  ///< Likewise, in blocks.
  bool draw = false;                    ///< Draw the results even though something is hidden.

  std::string serve{};  ///< "[HOST:]PORT/PATH" of an RTSP server to start for the annotated video.
  std::string codec{};  ///< Of annotated video: h264, which is the default, h265 or av1.
  int bitrate = 0;      ///< In kbit/s. 0 is constant quality.
  std::vector<std::string> publish{};  ///< Brokers' URLs, as in PublishOptions.
  bool eventsOnly = false;  ///< Give `json` and the brokers only the records that have events.
  std::string spool{};      ///< A folder in which events wait for a broker.
  bool append = false;      ///< Add to the tables that an earlier run left.

  bool mute = false;  ///< Leave the sound out of the annotated video.
  /// Polygons to hide in every picture, each written like a Zone's points.
  std::vector<std::string> hideAreas{};
  std::string contactSheet{};  ///< A JPEG of small frames, with what was hidden outlined.
  bool refine = false;  ///< Join broken tracks and fill short gaps in `mot`, once a file has ended.
  bool softwareEncoder = false;  ///< Encode the annotated video on the CPU, whatever else works.

  std::string movements{};  ///< A row for each period, pair of zones and class.
  bool onClock = false;     ///< A file's periods start on the clock of its start time.
  std::string report{};     ///< One HTML page about all inputs.
  std::string heatmap{};    ///< A PNG of where objects were. A folder if there are several inputs.
  std::string dataset{};    ///< "coco:DIR" or "yolo:DIR", for pictures with labels.
  std::string clips{};      ///< A folder for the video around each firing of a rule.
  /// A URL for alerts to link to. {source}, {event}, {from} and {to} are filled in.
  std::string link{};
};

struct Source {
  /// A video, an image, a sound file, a folder of them, or a file of records. Or a live source: a
  /// URL, /dev/videoN, mic:[DEVICE] or a GStreamer fragment.
  std::string location{};
  std::string id{};             ///< Its name in results. By default the location, without secrets.
  std::vector<Stage> stages{};  ///< If there are any, they replace the job's.
  Site site{};                  ///< In addition to the job's.
  Outputs outputs{};            ///< Each that is set replaces the job's. What is hidden adds up.
  std::string startTime{};      ///< Dates its tables. Such as "2026-03-01T08:00:00+01:00".
  double timeoutSeconds = 5;  ///< A live source that sends nothing for this long is connected anew.
  std::shared_ptr<Camera> camera{};  ///< In place of `location`: a connection that others share.
  /// With `camera`: decode only a keyframe this often, and leave out all that needs tracks.
  double backgroundSeconds = 0;

  bool sound = true;          ///< False leaves its sound unread.
  double pollSeconds = 0;     ///< The URL gives one picture, and is asked this often. 0 is never.
  std::string caFile{};       ///< For TLS: an authority to trust, beside the system's.
  std::string fingerprint{};  ///< For TLS: the SHA-256 of a certificate to trust.
  /// Makes a folder of pictures one video. Also the rate of numbered pictures, and of raw streams
  /// that have no times. 0 is not given.
  double framesPerSecond = 0;
  int videoTrack = 0;           ///< Which of a file's video tracks to read, from 1. 0 is the first.
  std::string reader = "auto";  ///< What reads files: "ffmpeg", or "gstreamer" with its plugins.
  /// What of the job's is not for this source, by its key in a job file: any output, "track",
  /// "skip-decoding", "skip-still", "gpu-frames", or a key of the site, such as "lines".
  std::vector<std::string> off{};
  /// What decodes its video: "software", "cuda", "vaapi" or "vulkan". "auto" is by a trial.
  std::string videoDecoder = "auto";
  /// For a file of records: the video that they were made from. By default the one that they name.
  std::string video{};
  std::string only{};  ///< For a file of records: take those of this source alone.
};

struct Job {
  std::vector<Source> sources{};
  std::vector<Stage> stages{};  ///< In order. None means the default detector.
  bool track = true;
  Outputs outputs{};
  Site site{};
  /// Skip the files of folders that the same job has finished, if their outputs are as it left
  /// them.
  bool resume = false;
  bool keepOpen =
      false;  ///< Run until stopped, even with no source left, so that more can be added.
  std::string metrics{};    ///< "[HOST:]PORT" at which to serve /metrics and /healthz.
  std::string telemetry{};  ///< A file for a JSON line about each live source, every second.
  /// Leave undecoded, and without a record, the frames of files that the first stage's interval
  /// passes over and no other frame refers to.
  bool skipDecoding = false;
  bool gpuFrames = false;  ///< Keep frames in OpenGL textures from the decoder on.
  /// Decode only keyframes while the scene is still. The other frames then have no record. It
  /// turns on the first stage's `motion`.
  bool skipStill = false;
};

/// Whether a command line's input names a job file, and not media or records.
VIDETTE_API bool isJobFile(const std::string& path);
/// Reads a job file. Throws UsageError with the line of what is wrong.
VIDETTE_API Job loadJob(const std::string& path);
/// The same from such a file's text. Its paths are relative to the current folder.
VIDETTE_API Job parseJob(const std::string& text);
/// Text that parseJob() reads back, passwords included. It leaves out `keepOpen`, and a source's
/// `camera` and `backgroundSeconds`.
VIDETTE_API std::string toJson(const Job& job);

struct JobPart {
  Job job{};  ///< Its one source has all the stages, lines, zones and outputs.
  bool live = false;
  std::vector<std::string> notes{};  ///< On what its folder has that is left out.
};

/// A job for each file and live source, with the id and the outputs that it has in the whole.
/// Throws UsageError as Pipeline does.
VIDETTE_API std::vector<JobPart> splitJob(const Job& job);

}  // namespace vidette
