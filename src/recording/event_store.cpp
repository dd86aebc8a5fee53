#include "recording/event_store.hpp"

#include <set>

#include "util/fail.hpp"

namespace vidette {

std::int64_t insertEvent(Database& database, const StoredEvent& event, const std::string& thumbnail,
                         std::int64_t archiveNs) {
  constexpr std::size_t kMaxBytes = 1 << 20;
  if (event.details.size() + thumbnail.size() > kMaxBytes)
    fail<UsageError>("an event's details and thumbnail are larger than 1 MiB");
  std::int64_t id = 0;
  database.transact([&] {
    const std::vector<Database::Value> facts{event.camera, event.type, event.name, event.label};
    std::int64_t kind = database.integer(
        "SELECT id FROM event_kinds WHERE camera = ? AND type = ? AND name = ? AND label = ?",
        facts);
    if (kind == 0)
      kind =
          database.integer("INSERT INTO event_kinds VALUES (NULL, ?, ?, ?, ?) RETURNING id", facts);
    id = database.integer("INSERT INTO events VALUES (NULL, ?, ?, ?, ?) RETURNING id",
                          {kind, event.utcNs, event.details, archiveNs});
    if (!thumbnail.empty())
      database.run("INSERT INTO thumbnails VALUES (?, ?)", {id, Database::blobOf(thumbnail)});
  });
  return id;
}

std::vector<StoredEvent> findEvents(Database& database, const EventQuery& query) {
  constexpr int kMaxLimit = 1000;
  if (query.limit < 1 || query.limit > kMaxLimit)
    fail<UsageError>("the limit is ", query.limit, "; expected from 1 to ", kMaxLimit);
  using Place = std::pair<std::int64_t, std::int64_t>;  // A time and an id.
  Place before{query.span.endNs, 0};
  if (query.afterId != 0)
    before = std::min<Place>(
        before, {database.integer("SELECT utc_ns FROM events WHERE id = ?", {query.afterId}),
                 query.afterId});
  std::vector<std::int64_t> kinds;
  database.run(
      "SELECT id FROM event_kinds WHERE ?1 IN ('', camera) AND ?2 IN ('', type) "
      "AND ?3 IN ('', name) AND ?4 IN ('', label)",
      {query.camera, query.type, query.name, query.label},
      [&](const Database::Row& row) { kinds.push_back(row.integer(0)); });

  std::set<Place, std::greater<>> newest;
  for (const std::int64_t kind : kinds) {
    const std::int64_t fromNs =
        std::ssize(newest) == query.limit ? newest.rbegin()->first : query.span.startNs;
    database.run(
        "SELECT utc_ns, id FROM events WHERE kind = ?1 AND utc_ns BETWEEN ?2 AND ?3 "
        "AND (utc_ns < ?3 OR id < ?4) ORDER BY utc_ns DESC, id DESC LIMIT ?5",
        {kind, fromNs, before.first, before.second, std::int64_t{query.limit}},
        [&](const Database::Row& row) {
          newest.emplace(row.integer(0), row.integer(1));
          if (std::ssize(newest) > query.limit) newest.erase(std::prev(newest.end()));
        });
  }
  std::vector<std::int64_t> ids;
  for (const Place& place : newest) ids.push_back(place.second);
  return eventsWithIds(database, ids);
}

std::vector<StoredEvent> eventsWithIds(Database& database, const std::vector<std::int64_t>& ids) {
  std::vector<StoredEvent> events;
  for (const std::int64_t id : ids) {
    database.run(
        "SELECT camera, utc_ns, type, name, label, details, "
        "EXISTS (SELECT 1 FROM thumbnails WHERE event = ?1) "
        "FROM events JOIN event_kinds ON event_kinds.id = kind WHERE events.id = ?1",
        {id}, [&](const Database::Row& row) {
          events.push_back({id, row.text(0), row.integer(1), row.text(2), row.text(3), row.text(4),
                            row.text(5), row.integer(6) != 0});
        });
  }
  return events;
}

std::vector<StoredEvent> kindsOfEvents(Database& database) {
  std::vector<StoredEvent> kinds;
  database.run(
      "SELECT camera, type, name, label FROM event_kinds "
      "WHERE EXISTS (SELECT 1 FROM events WHERE kind = event_kinds.id)",
      {}, [&](const Database::Row& row) {
        kinds.push_back({.camera = row.text(0),
                         .type = row.text(1),
                         .name = row.text(2),
                         .label = row.text(3)});
      });
  return kinds;
}

}  // namespace vidette
