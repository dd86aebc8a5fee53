#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "vidette/error.hpp"
#include "vidette/scene.hpp"

// These structs gain members over time, at their ends: initialise them by name, not by position.
// Times are nanoseconds since 1970, in UTC.

namespace vidette {

class Archive;

struct StorageOptions {
  std::string folder{};
  double segmentSeconds = 60;            ///< A segment ends at the first keyframe after this.
  double retentionSeconds = 0;           ///< 0 is no limit, here and below.
  std::uint64_t quotaBytes = 0;          ///< For the segments and the catalog together.
  std::uint64_t reserveBytes = 1 << 30;  ///< To be left free on the disk.
  double eventRetentionSeconds = 0;      ///< A longer retention, for footage with events.
  /// Also age footage by the system clock, so time with the machine off counts towards retention.
  bool trustClock = false;
};

struct StorageStatus {
  std::uint64_t usedBytes = 0;
  std::uint64_t freeBytes = 0;  ///< 0 if it is unknown.
  std::string problem{};        ///< Why the folder cannot be used at present.
};

/// A half-open interval: it includes its start but not its end.
struct TimeSpan {
  std::int64_t startNs = 0;
  std::int64_t endNs = std::numeric_limits<std::int64_t>::max();
};

/// A Matroska file that starts on a keyframe.
struct Segment {
  std::string path{};
  TimeSpan span{};
  std::uint64_t bytes = 0;
  bool active = false;  ///< It is still being written.
};

/// A span of footage that is exempt from automatic deletion.
struct ProtectedSpan {
  std::int64_t id = 0;   ///< Assigned by the catalog.
  std::string camera{};  ///< Empty for all.
  TimeSpan span{};
  std::string note{};
};

struct StoredEvent {
  std::int64_t id = 0;  ///< Assigned by the catalog, and never reused.
  std::string camera{};
  std::int64_t utcNs = 0;
  std::string type{};
  std::string name{};  ///< Name of the line, zone or rule.
  std::string label{};
  std::string details{};  ///< The application's own text.
  bool hasThumbnail = false;
};

/// Filters for events. An empty string matches everything.
struct EventQuery {
  std::string camera{};
  std::string type{};
  std::string name{};
  std::string label{};
  TimeSpan span{};
  std::int64_t afterId = 0;  ///< The last event of the page before.
  int limit = 100;           ///< At most 1000.
};

using SqlValue =
    std::variant<std::monostate, std::int64_t, double, std::string, std::vector<std::uint8_t>>;

/// A folder of recordings, with what was found in them. Any thread may use it.
class VIDETTE_API Catalog {
 public:
  /// Opens it as its only writer, creating it if need be, and brings it into line with the files.
  /// `notify` is told of repairs and problems, on any thread. If the disk is full or not mounted,
  /// it waits for that to pass, and queries throw meanwhile.
  explicit Catalog(const StorageOptions& options,
                   std::function<void(const std::string&)> notify = {});
  /// Opens it for reading, whether or not another process is writing.
  explicit Catalog(const std::string& folder);
  ~Catalog();
  Catalog(const Catalog&) = delete;
  Catalog& operator=(const Catalog&) = delete;

  StorageStatus status() const;
  /// The ids of the cameras that have recordings.
  std::vector<std::string> cameras() const;
  /// The segments that overlap the span, in order.
  std::vector<Segment> segments(const std::string& camera, TimeSpan span = {}) const;

  /// Returns the new span's id. At most 1000 spans can be protected.
  std::int64_t protect(const ProtectedSpan& span);
  /// False if there is none with that id.
  bool unprotect(std::int64_t id);
  std::vector<ProtectedSpan> protectedSpans() const;

  /// Keeps the record of a live scene that was inferred, unless it is empty like the one before.
  /// It never waits for the disk.
  void addRecord(const Scene& scene);
  /// The records of at most an hour, in order.
  std::vector<std::string> records(const std::string& camera, TimeSpan span) const;

  /// Returns its id. Events and records are deleted with the recordings of their time.
  std::int64_t addEvent(const StoredEvent& event, const std::string& thumbnail = {});
  /// The newest first.
  std::vector<StoredEvent> events(const EventQuery& query) const;
  /// The events that still exist, in the order given.
  std::vector<StoredEvent> eventsById(const std::vector<std::int64_t>& ids) const;
  /// An event for each combination of camera, type, name and label, with only those set.
  std::vector<StoredEvent> eventKinds() const;
  /// Empty if there is none.
  std::string thumbnail(std::int64_t eventId) const;

  /// Adds an application's own tables. Each migration is SQL that runs once in the catalog's life,
  /// so later versions only append. "REFERENCES events ON DELETE CASCADE" ties a row to an event.
  void extend(const std::string& name, const std::vector<std::string>& migrations);
  /// Runs one statement on those tables, with a value for each '?'.
  void execute(const std::string& sql, const std::vector<SqlValue>& values = {});
  /// Runs a read-only statement. It blocks neither recording nor the queries above.
  void query(const std::string& sql, const std::vector<SqlValue>& values,
             const std::function<void(const std::vector<SqlValue>& row)>& visit) const;

 private:
  friend Archive& archiveOf(const Catalog& catalog);

  std::unique_ptr<Archive> archive_;
};

}  // namespace vidette
