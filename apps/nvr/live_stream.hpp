#pragma once

#include <list>

#include "nvr/cameras.hpp"

namespace vidette::nvr {

/// Hands records to those who watch their cameras. Any thread may use it.
class RecordFan {
 public:
  struct Viewer {
    std::vector<std::string> cameras{};
    std::string messages{};
  };

  void put(const Scene& scene);
  std::shared_ptr<Viewer> join(std::vector<std::string> cameras);
  std::string take(Viewer& viewer);

 private:
  std::mutex mutex_;
  std::list<std::weak_ptr<Viewer>> viewers_;
};

/// Several cameras' video and records in one stream, since a browser opens few connections.
class LiveStream {
 public:
  struct Options {
    std::vector<std::string> cameras{};
    std::vector<std::string> codecs{};
    bool large = false;  ///< The main stream, not the substream.
    bool sound = false;
  };

  LiveStream(const Cameras& cameras, RecordFan& records, Options options);

  /// Waits a moment, and gives whole messages.
  std::string next();

 private:
  struct Tile {
    std::string id{};
    std::weak_ptr<Camera> camera{};
    std::unique_ptr<LiveView> view{};
  };

  void followChanges();

  const Cameras& cameras_;
  RecordFan& records_;
  Options options_;
  std::shared_ptr<RecordFan::Viewer> viewer_;
  std::vector<Tile> tiles_;
  Clock::time_point checked_;
};

}  // namespace vidette::nvr
