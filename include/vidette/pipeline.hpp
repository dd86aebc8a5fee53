#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "vidette/error.hpp"
#include "vidette/image.hpp"
#include "vidette/job.hpp"
#include "vidette/publisher.hpp"
#include "vidette/scene.hpp"

namespace vidette {

/// One analysed frame or audio window. When a source goes offline, it is a scene with only that
/// event. It is valid only during the callback.
struct Result {
  const Scene& scene;  ///< In upright pixels.
  /// Copies a region of the upright frame, with the job's blurring applied. Null without a frame.
  std::function<Image(const Box&)> crop{};
};

/// A note or an error to show to the user.
struct Notice {
  enum class Kind : std::uint8_t {
    Note,     ///< Such as what was assumed about a model.
    Failure,  ///< An input failed. The others go on.
  };

  Kind kind = Kind::Note;
  std::string text{};
};

struct Progress {
  std::uint64_t frames = 0;
  double fraction = 0;  ///< Progress through all inputs, from 0 to 1.
  bool live = false;    ///< A live source is running, so there may be no end.
};

/// The health of a live source.
struct SourceStatus {
  std::string id{};
  bool online = false;
  std::string reason{};  ///< Why it is offline.
  std::uint64_t generation = 0;
  std::optional<double> frameAgeSeconds{};  ///< Since its last decoded frame, if there was one.
  double framesPerSecond = 0;               ///< Over the last ten seconds.
  std::string telemetry{};                  ///< All of its timing, as one line of JSON.
};

struct Summary {
  struct Class {
    std::string label{};
    std::uint64_t detections = 0;  ///< Detected (not predicted) boxes, top classes and sounds.
    std::uint64_t tracks = 0;      ///< Counted by the class that each track began with.
  };

  struct Step {
    std::string name{};
    std::uint64_t calls = 0;
    double cpuSeconds = 0;  ///< CPU time of the calling threads only.
    double wallSeconds = 0;
  };

  struct Events {
    std::string name{};  ///< Name of the line, zone or rule.
    std::string kind{};  ///< A crossing's direction, or else the type.
    std::uint64_t count = 0;
  };

  std::uint64_t inputs = 0;  ///< Files that were begun.
  std::uint64_t failedInputs = 0;
  std::uint64_t frames = 0;
  double seconds = 0;            ///< Without loading the models.
  bool stopped = false;          ///< It was stopped before the end.
  std::vector<Class> classes{};  ///< The most detected first.
  std::vector<Step> steps{};
  std::uint64_t windows = 0;  ///< Audio windows.
  std::vector<Events> events{};
  std::vector<PublishStatus> brokers{};
  std::uint64_t lostFrames = 0;  ///< Frames lost to file damage. Estimated if there is no index.
  /// The ids of the inputs in which no object to blur or pixelate was detected, in order.
  std::vector<std::string> nothingHidden{};
};

/// Keeps models loaded from one pipeline to the next. Copies share them.
class VIDETTE_API ModelCache {
 public:
  ModelCache();

 private:
  friend class Pipeline;
  struct Impl;

  std::shared_ptr<Impl> impl_;
};

/// Runs a job. Several inputs run side by side and share each model.
class VIDETTE_API Pipeline {
 public:
  /// Checks the job. Throws UsageError if it is invalid. Nothing is written yet.
  explicit Pipeline(Job job);
  Pipeline(Job job, const ModelCache& models);
  ~Pipeline();
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;

  // Set the callbacks before run(). They are called on other threads, one call at a time.

  /// Called for every frame, in order for each source. A slow callback slows the job, and an
  /// exception from it stops the job and comes out of run().
  void onResult(std::function<void(const Result&)> callback);
  void onNotice(std::function<void(const Notice&)> callback);

  /// Loads the models, and throws for all that would fail the job before its first frame, and for
  /// files that are missing. It writes no output and connects to nothing. Call it before run().
  void check();
  /// Loads the models, and returns a string that changes with the settings, the inputs and every
  /// file that the models were made from. Call it before run().
  std::string fingerprint();

  /// Loads the models and works until every input has ended or stop() is called. Call it once.
  /// Throws if a model fails, or if no output can be written. An input or a single output that
  /// fails is a Notice.
  Summary run();

  /// Makes run() finish the frames in flight, close the files and return. It does not wait, and
  /// may be called from any thread, a callback or a signal handler.
  void stop() noexcept;

  // The rest may be called from any thread or a callback, before run() or during it.

  /// Starts a source with the job's settings. It does not wait: a model that fails is a Notice.
  /// Throws UsageError if it is invalid, if its id is in use, or if run() is over.
  void add(const Source& source);
  /// Makes a live or an added source finish its frames in flight and end. It does not wait.
  /// False if none has that id.
  bool remove(const std::string& id);
  /// Replaces the live source that has this one's id, or else adds it. If only its site differs,
  /// its tracks go on. If nothing differs, it is not touched. It does not wait, and throws as
  /// add().
  void change(const Source& source);
  /// Switches to another job: changes, adds and removes live sources, and starts files that are
  /// new. Returns a message for each change. It loads the models first, and throws without changing
  /// anything if the job is wrong. Call it during run(), and not from a callback.
  std::vector<std::string> reload(const Job& job);

  Progress progress() const;
  std::vector<SourceStatus> sources() const;

 private:
  class Impl;

  std::unique_ptr<Impl> impl_;
};

}  // namespace vidette
