#include "recording/segment_table.hpp"

#include <algorithm>
#include <utility>

#include "core/timeline.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

using Events = KeptSegment::Events;

/// Of `SELECT *`, since a reader may meet a catalog that is still of version 1.
KeptSegment segmentOf(const Database::Row& row) {
  KeptSegment segment{{row.text(1), {row.integer(3), row.integer(4)}, row.integer(5)}};
  segment.active = row.integer(6) != 0;
  const std::vector<Database::Value> values = row.values();
  if (values.size() < 10) return segment;
  segment.archive = row.integer(7);
  segment.archiveNs = row.integer(8);
  if (const auto* some = std::get_if<std::int64_t>(&values[9]))
    segment.events = *some != 0 ? Events::Some : Events::None;
  return segment;
}

/// A table of what was found in footage, in SQL's words.
struct Findings {
  const char* table;
  const char* camera;
  const char* start;
  const char* last;

  /// Segments overlap where the clock was set back, so more than the next one is looked at.
  std::string deleteUnfilmed(const std::string& condition) const {
    return concat("DELETE FROM ", table, " WHERE ", condition,
                  " AND NOT EXISTS (SELECT 1 FROM (SELECT own.start_ns AS own_start_ns FROM "
                  "segments AS own WHERE own.camera = ",
                  camera, " AND own.end_ns > ", start,
                  " ORDER BY own.end_ns LIMIT 4) WHERE own_start_ns <= ", last, ")");
  }

  /// Goes on from the row `swept`, in the order of their entry, to the first that is too young.
  void sweep(Database& database, std::int64_t& swept, std::int64_t beforeNs, int most) const {
    std::int64_t until = swept;
    bool over = false;
    if (beforeNs == INT64_MIN) return;
    const std::string select =
        concat("SELECT rowid, archive_ns FROM ", table, " WHERE rowid > ? ORDER BY rowid LIMIT ?");
    for (const std::int64_t limit : {1, most}) {
      if (over) break;
      database.run(select.c_str(), {until, limit}, [&](const Database::Row& row) {
        over = over || row.integer(1) >= beforeNs;
        if (!over) until = row.integer(0);
      });
    }
    if (until > swept)
      database.run(deleteUnfilmed("rowid > ? AND rowid <= ?").c_str(), {swept, until});
    // An emptied table starts its numbers again.
    swept = std::min(until, database.integer(concat("SELECT max(rowid) FROM ", table).c_str()));
  }
};

constexpr Findings kEvents{"events", "(SELECT camera FROM event_kinds WHERE id = events.kind)",
                           "events.utc_ns", "events.utc_ns"};
constexpr Findings kRecords{"records", "records.camera", "records.start_ns", "records.end_ns - 1"};
constexpr const char* kEventsOfSpan =
    "kind IN (SELECT id FROM event_kinds WHERE camera = ?) AND utc_ns >= ? AND utc_ns < ?";

void applyChange(Database& database, const Ledger::Change& change) {
  const KeptSegment& own = change.segment;
  const std::string name = own.name();
  if (change.kind == Ledger::Change::Kind::Put) {
    const Database::Value events = own.events == Events::Unknown
                                       ? Database::Value()
                                       : std::int64_t{own.events == Events::Some ? 1 : 0};
    return database.run(
        "INSERT INTO segments VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) ON CONFLICT (path) "
        "DO UPDATE SET end_ns = ?4, bytes = ?5, active = ?6, archive = ?7, archive_ns = ?8, "
        "has_events = ?9",
        {own.camera, name, own.span.startNs, own.span.endNs, own.bytes,
         std::int64_t{own.active ? 1 : 0}, own.archive, own.archiveNs, events});
  }
  database.run("DELETE FROM segments WHERE path = ?", {name});
  if (change.kind == Ledger::Change::Kind::Lost) return;
  // What lies in the gap before it, or reaches into it, goes too.
  const std::vector<Database::Value> span{own.camera, own.span.startNs - Timeline::kJumpNs,
                                          own.span.endNs};
  database.run(kEvents.deleteUnfilmed(kEventsOfSpan).c_str(), span);
  database.run(kRecords.deleteUnfilmed("camera = ? AND start_ns >= ? AND start_ns < ?").c_str(),
               span);
}

}  // namespace

std::uint64_t SegmentTable::connect() {
  connected_ = false;
  const std::uint64_t opening = file_.connect();
  connected_ = true;
  if (std::exchange(opening_, opening) != opening) sweptEvent_ = sweptRecord_ = 0;
  return opening;
}

std::vector<KeptSegment> SegmentTable::load() {
  std::vector<KeptSegment> segments;
  const auto readAll = [&](Database& database) {
    segments.clear();
    database.run("PRAGMA quick_check(segments)", {}, [&](const Database::Row& row) {
      if (row.text(0) != "ok") fail<DamagedDatabase>(database.path(), " is damaged");
    });
    database.run("SELECT * FROM segments ORDER BY id", {},
                 [&](const Database::Row& row) { segments.push_back(segmentOf(row)); });
  };
  if (connected_) {
    file_.write(readAll);
  } else if (std::error_code absent; std::filesystem::exists(file_.path(), absent)) {
    // A connection that shares nothing needs no room on a full disk.
    Database alone(file_.path());
    readAll(alone);
  }
  return segments;
}

void SegmentTable::apply(const std::vector<Change>& changes) {
  file_.write([&](Database& database) {
    // In parts, so that SQLite's log stays small.
    constexpr std::size_t kAtOnce = 256;
    for (std::size_t first = 0; first < changes.size(); first += kAtOnce) {
      database.transact([&] {
        for (std::size_t i = first; i < std::min(first + kAtOnce, changes.size()); ++i)
          applyChange(database, changes[i]);
      });
    }
  });
}

bool SegmentTable::hasEvents(const SegmentFacts& segment) {
  constexpr std::int64_t kAroundNs = 10 * kSecondNs;  // What led up to an event belongs to it.
  bool some = false;
  file_.read([&](Database& database) {
    some = database.integer(
               concat("SELECT EXISTS (SELECT 1 FROM events WHERE ", kEventsOfSpan, ")").c_str(),
               {segment.camera, segment.span.startNs - kAroundNs,
                segment.span.endNs + kAroundNs}) != 0;
  });
  return some;
}

std::int64_t SegmentTable::sweep(const Horizon& horizon) {
  const int most = horizon.crowded ? 100 : 2000;
  bool first = true;
  file_.write([&](Database& database) {
    if (!std::exchange(first, false)) return;  // A mended file may lack the rows of footage.
    kEvents.sweep(database, sweptEvent_, horizon.crowded ? INT64_MAX : horizon.eventsNs, most);
    kRecords.sweep(database, sweptRecord_, horizon.crowded ? INT64_MAX : horizon.recordsNs, most);
  });
  return file_.compact();
}

std::vector<KeptSegment> SegmentTable::find(const std::string& camera, TimeSpan span) const {
  std::vector<KeptSegment> found;
  file_.read([&](Database& database) {
    database.run(
        "SELECT * FROM segments WHERE camera = ? AND end_ns > ? AND start_ns < ? ORDER BY +id",
        {camera, span.startNs, span.endNs},
        [&](const Database::Row& row) { found.push_back(segmentOf(row)); });
  });
  std::ranges::stable_sort(found, {}, &KeptSegment::archiveNs);
  return found;
}

}  // namespace vidette
