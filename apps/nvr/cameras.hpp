#pragma once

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
  std::uint64_t siteVersion = 0;  ///< Changes with its lines and zones.

  const std::string& id() const { return settings.source.id; }
};

/// The cameras, which come and go. Any thread may use it.
class Cameras {
 public:
  static constexpr std::size_t kMaxCameras = 256;

  /// Throws UsageError for one that cannot be right.
  Cameras(const NvrJob& job, Catalog& catalog, const Tell& tell);

  std::vector<Channel> all() const;
  std::optional<Channel> find(const std::string& id) const;

  // These take effect at once, and last. Each throws UsageError, and then changes nothing.
  void add(const Json& settings);
  void change(const std::string& id, const Json& patch);
  void remove(const std::string& id);

  /// Closes all files, for good.
  void stopRecording();

  const ModelCache models;  ///< Shared by the analysis and the checks of changes.

 private:
  Job jobFor(const Channel& channel) const;
  void checkAnalysis(const Channel& channel) const;
  Channel require(const std::string& id) const;
  /// Keeps the connections of `earlier` whose locations and settings are the same.
  Channel connect(const NvrCamera& settings, const Channel& earlier);
  std::shared_ptr<Camera> open(Source source, const std::string& location);
  void checkNew(const std::string& id) const;
  void place(Channel channel);

  const NvrJob& job_;
  Catalog& catalog_;
  Tell tell_;

  std::mutex changing_;  ///< Held for the whole of a change, and guards the next three.
  Changes changes_;
  std::optional<RtspServer> looper_;  ///< Makes cameras of files.
  std::uint64_t siteVersions_ = 0;

  mutable std::mutex mutex_;
  std::vector<Channel> channels_;
};

}  // namespace vidette::nvr
