#include "outputs/period_table.hpp"

#include <utility>

#include "core/objects.hpp"
#include "core/timeline.hpp"
#include "outputs/tables.hpp"
#include "util/fail.hpp"

namespace vidette {

PeriodTable::PeriodTable(std::vector<Subject> subjects, const Periods& periods,
                         const std::vector<std::string>& labels)
    : subjects_(std::move(subjects)), periods_(periods) {
  for (const std::string& label : labels) classIds_.emplace(label, -1);
}

std::string PeriodTable::add(const Scene& scene) {
  source_ = scene.source;
  for (const Object& object : scene.objects) {
    if (object.trackingId) classIds_[object.label] = object.classId;
  }
  leadUpTo(scene);
  std::string rows;
  rowsAtOnce_ = 0;
  periods_.advance(scene,
                   [&](const Period& period) { rows += finish(period, scene.utcNs.has_value()); });
  count(scene);
  return rows;
}

std::string PeriodTable::breakOff() {
  std::string rows;
  periods_.breakOff([&](const Period& period) { rows = finish(period, true); });
  return rows;
}

PeriodTable::Series PeriodTable::series(bool everySubject) const {
  Series series;
  for (const Subject& subject : subjects_) {
    const std::size_t before = series.size();
    for (const auto& [label, classId] : classIds_) {
      if (suits(Classification{.label = label, .classId = classId}, subject.classes))
        series.emplace_back(&subject, label);
    }
    if (everySubject && series.size() == before) series.emplace_back(&subject, "");
  }
  return series;
}

std::string PeriodTable::finish(const Period& period, bool last) {
  const Series all = series(last);
  Series late;
  std::ranges::copy_if(all, std::back_inserter(late),
                       [&](const auto& one) { return begun_.insert(one).second; });
  std::string rows;
  for (std::int64_t index = 0; !late.empty() && index < periods_.past(); ++index)
    rows += rowsOf(late, periods_.ofFile(index), false);
  rows += rowsOf(all, period, true);
  counts.clear();
  startPeriod();
  return rows;
}

std::string PeriodTable::rowsOf(const Series& series, const Period& period, bool current) {
  // Timestamps can leap ahead by years.
  constexpr std::uint64_t kMaxRows = 1'000'000;
  if (++rowsAtOnce_ > kMaxRows)
    fail("a table would get over 1,000,000 rows at once. Choose a longer period.");
  std::string rows;
  const std::string when = join({csvCell(source_), secondsCell(period.fromNs),
                                 timeCell(period.start, period.fromNs), secondsCell(period.spanNs)},
                                ",");
  for (const auto& [subject, label] : series) {
    for (const std::string& kind : subject->kinds) {
      const Key key{subject->name, kind, label};
      const auto found = counts.find(key);
      rows += join({when, csvCell(subject->name), csvCell(kind), csvCell(label),
                    std::to_string(current && found != counts.end() ? found->second : 0)},
                   ",") +
              moreCells(key, current) + "\n";
      ++rowsAtOnce_;
    }
  }
  return rows;
}

CountTable::CountTable(const Site& site, const Periods& periods,
                       const std::vector<std::string>& labels)
    : PeriodTable(subjectsOf(site), periods, labels), lines_(site.lines) {}

std::vector<PeriodTable::Subject> CountTable::subjectsOf(const Site& site) {
  std::vector<Subject> subjects;
  for (const Zone& line : site.lines) subjects.push_back({line.name, line.classes, {"in", "out"}});
  for (const Zone& zone : site.zones)
    subjects.push_back({zone.name, zone.classes, {"enter", "leave"}});
  return subjects;
}

void CountTable::leadUpTo(const Scene& scene) {
  const std::int64_t nowNs = scene.ptsNs.value_or(0);
  const auto before = std::exchange(last_, std::pair(scene.generation, nowNs));
  if (!before || before->first != scene.generation) return;
  const double step =
      secondsOf(std::clamp<std::int64_t>(nowNs - before->second, 0, Timeline::kJumpNs));
  seenSeconds_ += step;
  for (auto& [key, use] : uses_) use.presentSeconds += static_cast<double>(use.present) * step;
}

void CountTable::count(const Scene& scene) {
  const auto arrive = [&](const std::string& zone, std::uint64_t id, const std::string& label) {
    if (visitors_.try_emplace({zone, id}, label).second) ++uses_[{zone, label}].present;
  };
  for (const Event& event : scene.events) {
    const std::uint64_t id = event.trackingId.value_or(0);
    if (event.type == "crossing") ++counts[{event.name, event.direction, event.label}];
    if (event.type == "enter" || event.type == "leave")
      ++counts[{event.name, event.type, event.label}];
    if (event.type == "enter") arrive(event.name, id, event.label);
    if (event.type != "leave") continue;
    if (const auto visitor = visitors_.extract({event.name, id}))
      --uses_[{event.name, visitor.mapped()}].present;
    Use& use = uses_[{event.name, event.label}];
    const double stay = secondsOf(event.endNs - event.startNs);
    use.staySeconds += stay;
    use.longestStaySeconds = std::max(use.longestStaySeconds, stay);
  }
  // Some were there before their zone was drawn.
  for (const Object& object : scene.objects) {
    if (!object.trackingId) continue;
    const std::uint64_t id = *object.trackingId;
    for (const std::string& zone : object.zones) arrive(zone, id, object.label);
  }
  for (auto& [key, use] : uses_) use.mostPresent = std::max(use.mostPresent, use.present);
}

std::string CountTable::moreCells(const Key& key, bool current) const {
  const auto& [name, kind, label] = key;
  if (const auto line = std::ranges::find(lines_, name, &Zone::name); line != lines_.end())
    return "," + (line->directions.empty() ? "" : csvCell(line->directions[kind == "in" ? 0 : 1])) +
           ",,,,";
  const auto found = uses_.find({name, label});
  const Use use = current && found != uses_.end() ? found->second : Use{};
  if (kind == "enter" && (!current || seenSeconds_ > 0))
    return concat(",,", formatFixed(current ? use.presentSeconds / seenSeconds_ : 0, 3), ",",
                  use.mostPresent, ",,");
  const auto leaves = counts.find(key);
  if (kind == "enter" || !current || leaves == counts.end()) return ",,,,,";
  return concat(",,,,", formatFixed(use.staySeconds / static_cast<double>(leaves->second), 3), ",",
                formatFixed(use.longestStaySeconds, 3));
}

void CountTable::startPeriod() {
  seenSeconds_ = 0;
  for (auto& [key, use] : uses_) use = {.present = use.present};
}

MovementTable::MovementTable(const Site& site, const Periods& periods,
                             const std::vector<std::string>& labels)
    : PeriodTable(subjectsOf(site), periods, labels) {}

std::vector<PeriodTable::Subject> MovementTable::subjectsOf(const Site& site) {
  std::vector<Subject> subjects;
  for (const Zone& from : site.zones) {
    // A track's class may have changed since it left, so every class has its rows.
    Subject& subject = subjects.emplace_back(Subject{from.name, {}, {}});
    for (const Zone& to : site.zones) {
      if (&to != &from) subject.kinds.push_back(to.name);
    }
  }
  return subjects;
}

void MovementTable::count(const Scene& scene) {
  for (const Event& event : scene.events) {
    if (isMovement(event)) ++counts[{event.from, event.name, event.label}];
  }
}

}  // namespace vidette
