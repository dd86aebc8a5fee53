#pragma once

#include <deque>

#include "nvr/analysis.hpp"
#include "nvr/live_stream.hpp"
#include "nvr/sightings.hpp"
#include "vidette/monitor.hpp"

namespace vidette::nvr {

/// Passes notices on, without those that it has just had, and keeps the latest.
class NoticeBoard {
 public:
  explicit NoticeBoard(Tell tell) : tell_(std::move(tell)) {}

  void post(const Notice& notice);
  Json latest() const;

 private:
  Tell tell_;
  mutable std::mutex mutex_;
  std::deque<std::pair<std::int64_t, Notice>> notices_;
};

/// All that the NVR is, apart from its web server. It works for as long as it exists.
class Service {
 public:
  Service(NvrJob given, Tell told);

  Json status();

  const NvrJob job;
  NoticeBoard board;
  const Tell tell;
  Catalog catalog;
  SearchIndex people;
  SearchIndex things;
  Sightings sightings;
  RecordFan records;
  Cameras cameras;
  Analysis analysis;

 private:
  Json resources();

  std::mutex mutex_;  ///< Guards what follows.
  ResourceMonitor monitor_;
  Json resources_;
  Clock::time_point monitored_;

  std::jthread watcher_;
};

}  // namespace vidette::nvr
