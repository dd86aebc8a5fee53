#include <algorithm>

#include "nvr/api.hpp"
#include "nvr/periods.hpp"
#include "vidette/csv.hpp"

namespace vidette::nvr {
namespace {

/// What each camera's lines call their directions, by the camera, the line and "in" or "out".
using DirectionNames = std::map<std::array<std::string, 3>, std::string>;

DirectionNames directionNamesIn(const Cameras::Current& now) {
  DirectionNames names;
  for (const Channel& channel : now.channels) {
    for (const Site* site : {&now.job->job.site, &channel.settings.source.site}) {
      for (const Zone& line : site->lines) {
        if (line.directions.size() != 2) continue;
        names[{channel.id(), line.name, "in"}] = line.directions[0];
        names[{channel.id(), line.name, "out"}] = line.directions[1];
      }
    }
  }
  return names;
}

std::string directionNameOf(const Counts::Facts& facts, const DirectionNames& names) {
  const auto name = names.find({facts[0], facts[2], facts[4]});
  return name != names.end() ? name->second : "";
}

Counts::Query countQueryOf(const Parameters& given, const Counts& counts) {
  Counts::Query query;
  const std::vector<std::string> by = given.list("by");
  for (const std::string& fact : by) {
    if (std::ranges::count(Counts::kFacts, fact) == 0)
      throw UsageError("the parameter 'by' must be camera, type, zone, class or direction");
  }
  for (std::size_t i = 0; i < Counts::kFacts.size(); ++i) {
    query.wanted[i] = given.text(Counts::kFacts[i]);
    query.by[i] = by.empty() || std::ranges::count(by, Counts::kFacts[i]) > 0;
  }
  auto [fromMs, toMs] = counts.extentMs();
  if (given.has("from")) fromMs = given.timeNs("from") / kNsPerMs;
  if (given.has("to")) toMs = given.timeNs("to") / kNsPerMs;
  if (given.has("from") && given.has("to") && toMs < fromMs)
    throw UsageError("'to' must not come before 'from'");
  if (toMs < fromMs) (given.has("to") ? fromMs : toMs) = given.has("to") ? toMs : fromMs;
  query.edgesMs = given.has("period")
                      ? edgesOfPeriods(fromMs, toMs, periodMsIn(given.text("period")), given.zone())
                      : std::vector{fromMs, toMs};
  return query;
}

Reply csvOfCounts(const Counts::Query& query, const std::vector<Counts::Row>& rows,
                  const DirectionNames& names, const TimeZone& zone) {
  std::vector<std::string> times;
  for (const std::int64_t edgeMs : query.edgesMs)
    times.push_back(zone.format(edgeMs * kNsPerMs, "%FT%T%:z"));
  std::string text = "from,to,camera,type,zone,class,direction,direction_name,count\n";
  for (const Counts::Row& row : rows) {
    text += times[row.period] + "," + times[row.period + 1] + ",";
    for (const std::string& fact : row.facts) text += csvCell(fact) + ",";
    text += csvCell(directionNameOf(row.facts, names)) + "," + std::to_string(row.count) + "\n";
  }
  return {.type = "text/csv; charset=utf-8",
          .body = std::move(text),
          .headers = {{"Content-Disposition", R"(attachment; filename="counts.csv")"}}};
}

}  // namespace

Reply Api::counts(const Parameters& given) {
  const std::string format = given.has("format") ? given.text("format") : "json";
  if (format != "json" && format != "csv")
    throw UsageError("the parameter 'format' must be json or csv");
  const Counts::Query query = countQueryOf(given, service_.counts);
  const std::vector<Counts::Row> rows = service_.counts.rows(query);
  const DirectionNames names = directionNamesIn(service_.cameras.current());
  if (format == "csv") return csvOfCounts(query, rows, names, given.zone());
  Json list = Json::array();
  for (const Counts::Row& row : rows) {
    Json& json = list.emplace_back();
    json["from"] = query.edgesMs[row.period];
    json["to"] = query.edgesMs[row.period + 1];
    for (std::size_t i = 0; i < row.facts.size(); ++i) {
      if (query.by[i]) json[Counts::kFacts[i]] = row.facts[i];
    }
    if (const std::string name = directionNameOf(row.facts, names); !name.empty())
      json["direction_name"] = name;
    json["count"] = row.count;
  }
  Json json;
  json["counts"] = std::move(list);
  json["edges_ms"] = query.edgesMs;
  return replyOf(json);
}

}  // namespace vidette::nvr
