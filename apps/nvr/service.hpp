#pragma once

#include <deque>

#include "nvr/alerts.hpp"
#include "nvr/analysis.hpp"
#include "nvr/counts.hpp"
#include "nvr/live_stream.hpp"
#include "nvr/sightings.hpp"
#include "vidette/monitor.hpp"

namespace vidette::nvr {

/// Passes notices on, without those that it has just had, and keeps the latest.
class NoticeBoard {
 public:
  enum class Repeat : std::uint8_t { Seldom, Always };

  explicit NoticeBoard(Tell tell) : tell_(std::move(tell)) {}

  void post(const Notice& notice, Repeat repeat);
  Json latest() const;

 private:
  Tell tell_;
  mutable std::mutex mutex_;
  std::deque<std::pair<std::int64_t, Notice>> notices_;
};

/// All that the NVR is, apart from its web server. It works for as long as it exists.
class Service {
 public:
  Service(const NvrJob& job, Tell told);

  Json status();
  /// For anyone to read, so it has only numbers. Its `status` is ok, degraded or failing.
  Json health() const;

  NoticeBoard board;
  const Tell tell;
  Catalog catalog;
  SearchIndex people;
  SearchIndex things;
  Sightings sightings;
  RecordFan records;
  Cameras cameras;
  Counts counts;  ///< After the cameras, which need not wait for an old catalog to be counted.
  Alerts alerts;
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
