#include "nvr/alerts.hpp"

#include "nvr/basics.hpp"

namespace vidette::nvr {

Alerts::Alerts(Catalog& catalog) : catalog_(catalog) {
  catalog.extend("nvr-alerts", {R"(
    CREATE INDEX events_by_event_id ON events (json_extract(details, '$.event_id'))
      WHERE json_valid(details);
    CREATE TABLE unseen_alerts (event INTEGER PRIMARY KEY REFERENCES events ON DELETE CASCADE);
    INSERT INTO unseen_alerts
      SELECT id FROM events WHERE kind IN (SELECT id FROM event_kinds WHERE type = 'rule');
    CREATE TRIGGER keep_unseen_alerts AFTER INSERT ON events
      WHEN (SELECT type FROM event_kinds WHERE id = NEW.kind) = 'rule' BEGIN
      INSERT INTO unseen_alerts VALUES (NEW.id);
    END;
  )"});
}

std::vector<std::int64_t> Alerts::integers(const std::string& sql,
                                           const std::vector<SqlValue>& values) const {
  std::vector<std::int64_t> found;
  catalog_.query(sql, values, [&](const std::vector<SqlValue>& row) {
    found.push_back(std::get<std::int64_t>(row[0]));
  });
  return found;
}

std::vector<std::int64_t> Alerts::withEventId(const std::string& eventId) const {
  return integers(
      "SELECT id FROM events WHERE json_valid(details) "
      "AND json_extract(details, '$.event_id') = ? ORDER BY id DESC LIMIT 1000",
      {eventId});
}

std::int64_t Alerts::unseenCount() const {
  return integers("SELECT count(*) FROM unseen_alerts", {}).at(0);
}

std::vector<std::int64_t> Alerts::unseen(const EventQuery& query) const {
  return integers(
      "SELECT event FROM unseen_alerts CROSS JOIN events ON events.id = event "
      "JOIN event_kinds ON event_kinds.id = kind WHERE event < ? AND ? IN ('', camera) "
      "AND ? IN ('', name) AND utc_ns >= ? AND utc_ns < ? ORDER BY event DESC LIMIT ?",
      {query.afterId != 0 ? query.afterId : INT64_MAX, query.camera, query.name, query.span.startNs,
       query.span.endNs, std::int64_t{query.limit}});
}

std::set<std::int64_t> Alerts::unseenOf(const std::vector<std::int64_t>& ids) const {
  if (ids.empty()) return {};
  const std::vector<std::int64_t> found =
      integers("SELECT event FROM unseen_alerts WHERE event IN (SELECT value FROM json_each(?))",
               {textOf(ids)});
  return {found.begin(), found.end()};
}

void Alerts::mark(const std::vector<std::int64_t>& ids, bool seen) {
  catalog_.execute(
      seen ? "DELETE FROM unseen_alerts WHERE event IN (SELECT value FROM json_each(?))"
           : "REPLACE INTO unseen_alerts SELECT events.id FROM events JOIN event_kinds ON "
             "event_kinds.id = kind WHERE type = 'rule' AND events.id IN "
             "(SELECT value FROM json_each(?))",
      {textOf(ids)});
}

void Alerts::markSeenThrough(std::int64_t id) {
  catalog_.execute("DELETE FROM unseen_alerts WHERE event <= ?", {id});
}

}  // namespace vidette::nvr
