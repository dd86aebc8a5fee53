#include "nvr/counts.hpp"

#include <algorithm>
#include <format>
#include <utility>

namespace vidette::nvr {
namespace {

// A row's id is its bucket of time * kSeries + the event's kind * 4 + its direction. So a table is
// in the order of time and needs no index, and a salvaged catalog's rows replace their own recount.
// These are all part of the stored format.
constexpr std::int64_t kSeries = 1 << 18;
constexpr std::array kDirections{"", "in", "out", ""};

struct CountLevel {
  const char* table;
  std::int64_t widthMs;
};

constexpr std::array kCountLevels{CountLevel{"counts_by_day", 86'400'000},
                                  CountLevel{"counts_by_hour", 3'600'000},
                                  CountLevel{"counts_by_ms", 1}};

std::string countIdOf(const char* event, const CountLevel& level) {
  return std::format(
      "max({0}.utc_ns, 0) / 1000000 / {1} * {2} + {0}.kind * 4 + CASE WHEN json_valid({0}.details) "
      "THEN CASE json_extract({0}.details, '$.direction') WHEN 'in' THEN 1 WHEN 'out' THEN 2 "
      "ELSE 0 END ELSE 0 END",
      event, level.widthMs, kSeries);
}

std::string countsSchema() {
  std::string sql;
  for (const CountLevel& level : kCountLevels) {
    sql += std::format(
        R"(
      CREATE TABLE {0} (id INTEGER PRIMARY KEY, count INTEGER NOT NULL);
      INSERT INTO {0} SELECT {1}, 1 FROM events WHERE kind < {3}
        ON CONFLICT (id) DO UPDATE SET count = count + 1;
      CREATE TRIGGER keep_{0} AFTER INSERT ON events WHEN NEW.kind < {3} BEGIN
        INSERT INTO {0} VALUES ({2}, 1) ON CONFLICT (id) DO UPDATE SET count = count + 1;
      END;)",
        level.table, countIdOf("events", level), countIdOf("NEW", level), kSeries / 4);
  }
  return sql;
}

}  // namespace

Counts::Counts(Catalog& catalog) : catalog_(catalog) {
  catalog.extend("nvr-counts", {countsSchema()});
}

std::array<std::int64_t, 2> Counts::extentMs() const {
  std::array<std::int64_t, 2> extent{};
  catalog_.query("SELECT min(id), (SELECT max(id) FROM counts_by_ms) FROM counts_by_ms", {},
                 [&](const std::vector<SqlValue>& row) {
                   if (const auto* first = std::get_if<std::int64_t>(row.data()))
                     extent = {*first / kSeries, std::get<std::int64_t>(row[1]) / kSeries + 1};
                 });
  return extent;
}

std::map<std::int64_t, Counts::Facts> Counts::seriesFor(const Query& query) const {
  std::map<std::int64_t, Facts> series;
  const auto add = [&](const std::vector<SqlValue>& row) {
    const std::int64_t first = 4 * std::get<std::int64_t>(row[0]);
    if (first >= kSeries)
      throw Error("only the first 65,535 combinations of camera, type, zone and class are counted");
    for (std::int64_t direction = 0; direction < 3; ++direction) {
      if (!query.wanted.back().empty() && query.wanted.back() != kDirections.at(direction))
        continue;
      Facts& facts = series[first + direction];
      for (std::size_t i = 0; i < facts.size(); ++i) {
        if (query.by[i])
          facts[i] =
              i + 1 < facts.size() ? std::get<std::string>(row[i + 1]) : kDirections.at(direction);
      }
    }
  };
  catalog_.query(
      "SELECT id, camera, type, name, label FROM event_kinds WHERE ?1 IN ('', camera) "
      "AND ?2 IN ('', type) AND ?3 IN ('', name) AND ?4 IN ('', label)",
      {query.wanted.begin(), query.wanted.end() - 1}, add);
  return series;
}

/// Takes the whole buckets of a level, and leaves the two ends to the finer ones.
// NOLINTNEXTLINE(misc-no-recursion): once for each level.
void Counts::read(std::size_t level, std::int64_t fromMs, std::int64_t toMs,
                  const Visit& visit) const {
  if (fromMs >= toMs) return;
  const auto [table, widthMs] = kCountLevels.at(level);
  const std::int64_t first = (fromMs + widthMs - 1) / widthMs;
  const std::int64_t end = toMs / widthMs;
  if (first >= end) return read(level + 1, fromMs, toMs, visit);
  read(level + 1, fromMs, first * widthMs, visit);
  catalog_.query(std::string("SELECT id, count FROM ") + table + " WHERE id >= ? AND id < ?",
                 {first * kSeries, end * kSeries}, [&](const std::vector<SqlValue>& row) {
                   visit(std::get<std::int64_t>(row[0]) % kSeries, std::get<std::int64_t>(row[1]));
                 });
  read(level + 1, end * widthMs, toMs, visit);
}

std::vector<Counts::Row> Counts::rows(const Query& query) const {
  constexpr std::size_t kMaxRows = 200'000;
  const std::map<std::int64_t, Facts> series = seriesFor(query);
  if (series.empty()) return {};
  std::map<Facts, std::int64_t> sums;
  std::vector<std::int64_t*> sumOfSeries(series.rbegin()->first + 1);
  for (const auto& [id, facts] : series) sumOfSeries[id] = &sums[facts];
  std::vector<Row> rows;
  for (std::size_t period = 0; period + 1 < query.edgesMs.size(); ++period) {
    bool any = false;
    read(0, query.edgesMs[period], query.edgesMs[period + 1],
         [&](std::int64_t id, std::int64_t count) {
           if (id >= std::ssize(sumOfSeries) || sumOfSeries[id] == nullptr) return;
           *sumOfSeries[id] += count;
           any = true;
         });
    if (!any) continue;
    for (auto& [facts, sum] : sums) {
      if (sum != 0) rows.push_back({period, facts, std::exchange(sum, 0)});
    }
    if (rows.size() > kMaxRows)
      throw UsageError("that is over 200,000 rows. Choose a longer period, or filter it.");
  }
  return rows;
}

}  // namespace vidette::nvr
