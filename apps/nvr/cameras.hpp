#pragma once

#include <atomic>

#include "nvr/changes.hpp"
#include "vidette/recording.hpp"
#include "vidette/rtsp_server.hpp"

namespace vidette::nvr {

/// A camera's settings and its connections, as they were at one moment.
struct Channel {
  NvrCamera settings{};
  std::shared_ptr<Camera> main{};
  std::shared_ptr<Camera> analysed{};  ///< The substream, or else the same.
  std::shared_ptr<Recorder> recorder{};
  std::string signature{};                  ///< Changes with the settings that analysis reads.
  std::shared_ptr<const Json> overrides{};  ///< As Changes::overridesOf() gives them.

  const std::string& id() const { return settings.source.id; }
};

/// The cameras, which come and go, and the job that they share. Any thread may use it.
class Cameras {
 public:
  static constexpr std::size_t kMaxCameras = 256;

  /// Asked just before a change is made. True calls it off.
  using Cancelled = std::function<bool()>;

  struct Current {
    std::shared_ptr<const NvrJob> job{};
    std::vector<Channel> channels{};
  };

  /// Throws UsageError for one that cannot be right.
  Cameras(const NvrJob& job, Catalog& catalog, Tell tell);

  Current current() const;
  std::optional<Channel> find(const std::string& id) const;
  std::vector<Changes::Oddity> oddities() const;
  /// The URLs of all that are in use.
  std::vector<std::string> destinations() const;
  /// Rises with each change.
  std::uint64_t version() const { return version_; }

  // These take effect at once, and last. Each throws UsageError, and then changes nothing.
  void add(const Json& body, const Cancelled& cancelled);
  void change(const std::string& id, const Json& body, const Cancelled& cancelled);
  void remove(const std::string& id, const Cancelled& cancelled);
  /// Leaves a camera to the job file again.
  void forget(const std::string& id, const Cancelled& cancelled);
  /// Cameras whose addresses are the same stay connected, and go on recording.
  void reload(NvrJob job);

  /// Closes all files, for good.
  void stopRecording();

  const ModelCache models;  ///< Shared by the analysis and the checks of changes.

 private:
  enum class Occasion : std::uint8_t { Start, Request, Reload };

  Channel require(const std::string& id) const;
  std::shared_ptr<Camera> open(Source source, const std::string& key, const std::string& location);
  /// Keeps the connections of `earlier` whose locations and settings are the same.
  Channel connect(const NvrCamera& settings, const Channel& earlier);
  void check(const Job& shared, const Channel& channel, Occasion occasion) const;
  Current prepare(std::shared_ptr<const NvrJob> job, const Changes& changes, Occasion occasion);
  void commit(Current next, Changes changes);
  void request(Changes changes, const Cancelled& cancelled);

  Catalog& catalog_;
  Tell tell_;
  std::atomic<std::uint64_t> version_ = 0;
  std::atomic<bool> stopped_ = false;

  std::mutex changing_;  ///< Held for the whole of a change, and guards the next two.
  Changes changes_;
  std::optional<RtspServer> looper_;  ///< Makes cameras of files.

  mutable std::mutex mutex_;  ///< Guards what follows.
  Current current_;
  std::vector<Changes::Oddity> oddities_;
};

}  // namespace vidette::nvr
