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
  std::string module{};                       ///< Decoder family or module, if not detected.
  std::string settings{};                     ///< Decoder settings: a file, or JSON text.
  std::string alphabet{};  ///< For OCR: the allowed characters. Empty allows all.
  std::string pattern{};   ///< For OCR: a regular expression that the whole text must match.
  std::string gallery{};   ///< A folder of reference images to match embeddings against.

  bool chained = false;  ///< Run on each object of the stage before, not on whole frames.
  /// For a chained stage: run on the objects with these labels instead, from any earlier stage.
  std::vector<std::string> objectClasses{};
  /// For a chained stage: reuse a track's result for this many frames. 0 keeps the first.
  int refresh = 1;

  bool tiles = false;  ///< Also infer on overlapping tiles of the frame, to find small objects.
  int tileSize = 0;    ///< In pixels of the frame. 0 chooses from the model's input size.

  /// The model's input size: "auto" matches the frame's aspect ratio if the model allows it,
  /// "native" is the model's own size, or a size such as "640x384".
  std::string inputShape = "auto";
  bool motion = false;  ///< Infer only where there is motion. Still objects keep their boxes.
  int workers = 0;      ///< Inferences that run in parallel. 0 is automatic.
  int threads = 0;      ///< CPU threads per worker. 0 is automatic.

  std::optional<float> nmsThreshold{};  ///< IoU threshold for NMS, from 0 to 1.
  int results = 0;                      ///< Maximum results per frame. 0 is no limit.
  int batchSize = 1;
  int batchTimeoutMs = 20;  ///< How long to wait for a full batch.
  /// When inference cannot keep up: "wait", or "skip" frames. "auto" skips for live sources.
  std::string overload = "auto";
  std::vector<std::string> prompts{};  ///< Class names for an open-vocabulary model.
  /// "fp32", or "bf16" or "fp16" on a device that supports them. Inputs and outputs are unchanged.
  std::string precision = "fp32";
  /// Raw outputs stay on the GPU in results: each has `memory` in place of `bytes`.
  bool deviceTensors = false;
  /// Minimum confidence per class, each like "person=0.5". It overrides `confidence`.
  std::vector<std::string> classConfidences{};
  /// Minimum length of a box's longer side, in pixels or like "5%" of the frame's height. Each is
  /// like "car=40", or "40" for every class.
  std::vector<std::string> minSizes{};

  bool operator==(const Stage&) const = default;
};

/// A line to count crossings of, or a polygon to watch.
struct Zone {
  std::string name{};
  std::string points{};  ///< "x,y,x,y,..." in the upright frame, each in pixels or like "50%".
  std::vector<std::string> classes{};  ///< Empty watches all.
  bool foot = false;                   ///< Test the middle of a box's bottom edge, not its centre.
  double dwellSeconds = 0;             ///< For a polygon: time until a dwell event. 0 is never.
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
  double cooldownSeconds = 0;  ///< Minimum time between two firings, across all tracks.

  std::string line{};       ///< A line's name. The rule then fires at each crossing.
  std::string direction{};  ///< Crossing direction: "in", "out" or the line's name for one.
  int atLeast = 0;          ///< If not 0, the rule fires when this many tracks meet it at once.
  double fasterThanKmh = 0;
  /// Each like "mon-fri 22:00-06:00 Europe/Berlin". The rule holds in any of them. Empty is always.
  std::vector<std::string> when{};
  std::vector<std::string> publish{};  ///< URLs that get a message for each firing.
  std::optional<ClipLength> clip{};    ///< For the outputs' `clips`. Two zeros mean no clip.

  bool operator==(const Rule&) const = default;
};

/// The lines, zones and rules of a camera's view.
struct Site {
  std::vector<Zone> lines{};
  std::vector<Zone> zones{};
  std::vector<Rule> rules{};
  double stationarySeconds = 0;  ///< Standing still this long is an event. 0 is never.
  /// Polygons, each written like a Zone's points. A box whose centre is in one is dropped.
  std::vector<std::string> ignore{};
  /// "x,y=X,Y ...": four or more pixels, each with its position on the ground in metres.
  std::string ground{};

  bool operator==(const Site&) const = default;
};

/// Files to write. Each is replaced. For the tables, "-" is standard output.
struct Outputs {
  std::string json{};       ///< A record for each frame.
  std::string csv{};        ///< A row for each object.
  std::string mot{};        ///< MOTChallenge rows. A folder if there are several inputs.
  std::string annotated{};  ///< Annotated video or image: a file, a folder, rtsp:// or rtmp://.
  bool show = false;        ///< Play it in a window.
  bool bulk = false;        ///< Write out masks, maps, embeddings and tensors in the records.

  std::string events{};     ///< A row for each event.
  std::string counts{};     ///< A row for each period, line or zone, direction and class.
  double everySeconds = 0;  ///< The period. 0 is the whole input.
  std::string tracks{};     ///< A row for each tracked object.
  std::string snapshots{};  ///< A folder for each track's best crop, and the frames of rules.

  std::vector<std::string> blur{};  ///< Classes to hide in every picture that is written or shown.
  std::vector<std::string> pixelate{};  ///< Classes to pixelate, in the same outputs.
  bool draw = false;                    ///< Draw boxes and labels even while hiding.

  std::string serve{};  ///< "[HOST:]PORT/PATH" of an RTSP server to start for the annotated video.
  std::string codec{};  ///< For annotated video: h264 (the default), h265 or av1.
  int bitrate = 0;      ///< In kbit/s. 0 is constant quality.
  std::vector<std::string> publish{};  ///< Brokers' URLs, as in PublishOptions.
  bool eventsOnly = false;  ///< Give `json` and the brokers only the records that have events.
  std::string spool{};      ///< A folder in which events wait for a broker.
  bool append = false;      ///< Append to existing tables instead of replacing them.

  bool mute = false;  ///< Leave the sound out of the annotated video.
  /// Polygons to hide in every picture, each written like a Zone's points.
  std::vector<std::string> hideAreas{};
  std::string contactSheet{};  ///< A JPEG of small frames, with what was hidden outlined.
  bool refine = false;  ///< Join broken tracks and fill short gaps in `mot`, once a file has ended.
  bool softwareEncoder = false;  ///< Encode the annotated video on the CPU, never in hardware.

  std::string movements{};  ///< A row for each period, pair of zones and class.
  bool onClock = false;     ///< Align a file's periods to round clock times. Needs `startTime`.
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
  Outputs outputs{};            ///< Each overrides the job's if set. Hiding adds to the job's.
  std::string startTime{};      ///< A file's start, such as "2026-03-01T08:00:00+01:00".
  double timeoutSeconds = 5;    ///< Reconnect a live source that sends nothing for this long.
  std::shared_ptr<Camera> camera{};  ///< In place of `location`: a connection that others share.
  /// With `camera`: decode only a keyframe this often, and leave out all that needs tracks.
  double backgroundSeconds = 0;

  bool sound = true;          ///< Whether to read its audio.
  double pollSeconds = 0;     ///< Fetch a snapshot URL at this interval. 0 is off.
  std::string caFile{};       ///< For TLS: a CA certificate to trust, besides the system's.
  std::string fingerprint{};  ///< For TLS: the SHA-256 of a certificate to trust.
  /// Frame rate of numbered images and of raw streams without timestamps. With it, a folder of
  /// images is read as one video. 0 is unset.
  double framesPerSecond = 0;
  int videoTrack = 0;           ///< Which of a file's video tracks to read, from 1. 0 is the first.
  std::string reader = "auto";  ///< What reads files: "ffmpeg", or "gstreamer" with its plugins.
  /// The job's settings to turn off for this source, by job file key: any output, "track",
  /// "skip-decoding", "skip-still", "gpu-frames", or a key of the site, such as "lines".
  std::vector<std::string> off{};
  /// Video decoder: "software", "cuda", "vaapi" or "vulkan". "auto" picks the fastest in a test.
  std::string videoDecoder = "auto";
  /// For a file of records: the video that they were made from. By default the one that they name.
  std::string video{};
  std::string only{};  ///< For a file of records: read only those of this source id.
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
  /// In files, do not decode the non-reference frames that the first stage's interval skips. They
  /// get no record.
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
  std::vector<std::string> notes{};  ///< Notes about skipped files in its folder.
};

/// A job for each file and live source, with the id and the outputs that it has in the whole.
/// Throws UsageError as Pipeline does.
VIDETTE_API std::vector<JobPart> splitJob(const Job& job);

}  // namespace vidette
