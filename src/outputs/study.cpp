#include "outputs/study.hpp"

#include <format>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/record_precision.hpp"
#include "core/rect.hpp"
#include "outputs/period_table.hpp"
#include "util/wall_time.hpp"
#include "vidette/time_zone.hpp"

namespace vidette {
namespace {

/// Each is a whole number of the one before, so bins can be joined.
constexpr std::array kRoundSeconds{1,   5,    10,   30,       60,       300,
                                   900, 1800, 3600, 3 * 3600, 6 * 3600, 86400};

std::int64_t longerPeriod(std::int64_t periodNs) {
  for (const int seconds : kRoundSeconds) {
    if (seconds * kSecondNs > periodNs && seconds * kSecondNs % periodNs == 0)
      return seconds * kSecondNs;
  }
  return 2 * periodNs;
}

/// To three digits, which bounds a histogram of any range.
double coarse(double value) {
  return roundTo(value, value < 100 ? 10 : std::pow(10, 2 - std::floor(std::log10(value))));
}

}  // namespace

Study::Study(const SourceSettings& settings)
    : settings_(settings),
      periodNs_(settings.outputs.everySeconds > 0 ? nsOf(settings.outputs.everySeconds)
                                                  : kSecondNs),
      tracks_([this](std::uint64_t /*id*/, Traveller& track) { end(track); }) {}

void Study::begin(const Scene& scene) {
  if (scene.utcNs) {
    const TimeZone here;
    offsetNs_ = here.clockNs(*scene.utcNs) - *scene.utcNs;
    const std::int64_t minutes = offsetNs_ / (60 * kSecondNs);
    clockName_ = std::format("UTC{}{:02}:{:02}", minutes < 0 ? '-' : '+', std::abs(minutes) / 60,
                             std::abs(minutes) % 60);
  } else if (settings_.start) {
    offsetNs_ = settings_.start->clockNs();
    const std::string zone = settings_.start->after(0).substr(23);
    clockName_ = zone.empty() ? "local time" : zone == "Z" ? "UTC" : "UTC" + zone;
  }
  // The same periods as the tables have, if they are given.
  const Outputs& outputs = settings_.outputs;
  if (outputs.everySeconds > 0 && (scene.utcNs || !outputs.onClock)) originNs_ = offsetNs_;
  firstNs_ = lastNs_ = timeOf(scene);
}

std::int64_t Study::timeOf(const Scene& scene) const {
  return std::max(scene.utcNs.value_or(scene.ptsNs.value_or(0)) + offsetNs_, lastNs_);
}

std::int64_t Study::binAt(std::int64_t timeNs) {
  const std::int64_t mostBins = settings_.outputs.everySeconds > 0 ? 3000 : 48;
  while ((timeNs - firstNs_.value_or(0)) / periodNs_ >= mostBins) {
    const std::int64_t factor = longerPeriod(periodNs_) / periodNs_;
    periodNs_ *= factor;
    for (const auto& [index, small] : std::exchange(bins_, {})) {
      Bin& bin = bins_[index / factor];
      bin.seenNs += small.seenNs;
      for (const auto& [key, count] : small.counts) bin.counts[key] += count;
      for (const auto& [key, count] : small.movements) bin.movements[key] += count;
    }
  }
  return (timeNs - originNs_) / periodNs_;
}

void Study::addSeen(std::int64_t fromNs, std::int64_t toNs) {
  binAt(toNs);
  while (fromNs < toNs) {
    const std::int64_t index = binAt(fromNs);
    const std::int64_t endNs = std::min(originNs_ + (index + 1) * periodNs_, toNs);
    bins_[index].seenNs += endNs - std::exchange(fromNs, endNs);
  }
}

void Study::addGap(Gap gap) {
  constexpr std::size_t kMaxGaps = 200;
  if (gaps_.size() < kMaxGaps) return gaps_.push_back(std::move(gap));
  ++moreGaps_;
}

void Study::cover(const Scene& scene, std::int64_t nowNs) {
  const auto [generation, sequence] = std::exchange(lastFrame_, {scene.generation, scene.sequence});
  const std::int64_t stepNs = nowNs - lastNs_;
  // Frames of a still scene may have been left undecoded on purpose, and are still numbered.
  const bool follows = generation == scene.generation && scene.sequence > sequence;
  const std::int64_t frames = follows ? static_cast<std::int64_t>(scene.sequence - sequence) : 1;
  const bool missing =
      !outage_.empty() || (frameNs_ > 0 && stepNs / frames > 2 * frameNs_ + kSecondNs / 2 / frames);
  const std::int64_t seenNs = missing ? std::min(frameNs_, stepNs) : stepNs;
  addSeen(lastNs_, lastNs_ + seenNs);
  for (const ZoneState& shape : shapes_)
    zones_[shape.name].presentSeconds += static_cast<double>(shape.occupancy) * secondsOf(seenNs);
  if (missing) addGap({lastNs_ + seenNs, nowNs, std::exchange(outage_, "")});
  // It follows a rate that has dropped for good, too.
  if (follows)
    frameNs_ +=
        frameNs_ == 0 ? stepNs / frames : (std::min(stepNs / frames, 4 * frameNs_) - frameNs_) / 8;
}

void Study::add(const Scene& scene) {
  if (!firstNs_) begin(scene);
  const std::int64_t nowNs = timeOf(scene);
  if (frames_++ > 0 || !outage_.empty()) cover(scene, nowNs);
  lastFrame_ = {scene.generation, scene.sequence};
  lastNs_ = nowNs;
  inferred_ += scene.inferred ? 1 : 0;
  shapes_ = scene.zones;
  for (const ZoneState& shape : shapes_)
    zones_[shape.name].most = std::max(zones_[shape.name].most, shape.occupancy);

  for (const Event& event : scene.events) {
    const Key key{event.name, event.direction.empty() ? event.type : event.direction, event.label};
    if (event.type == "crossing" || event.type == "enter" || event.type == "rule")
      ++bins_[binAt(nowNs)]
            .counts[event.type == "rule" ? Key{event.name, "rule", event.label} : key];
    if (isMovement(event)) ++bins_[binAt(nowNs)].movements[{event.from, event.name, event.label}];
    if (event.type == "crossing" && event.speedKmh) ++speeds_[key][coarse(*event.speedKmh)];
    if (event.type == "leave")
      ++zones_[event.name].stays[coarse(secondsOf(event.endNs - event.startNs))];
  }
  tracks_.update(scene, [](const Object& object, Traveller& track) {
    if (object.predicted) return;
    track.label.add(object.label, object.confidence);
    if (object.speedKmh) track.speed.add(*object.speedKmh, object.box);
    if (!track.first) track.first = object.box;
    track.moved = track.moved || !holds(*track.first, object.box.center());
  });
}

void Study::addOutage(const Scene& news) {
  if (!firstNs_) begin(news);
  tracks_.endAll();
  outage_ = "The camera was offline: " + news.events.at(0).reason;
}

void Study::end(Traveller& track) {
  if (!track.first) return;
  ++tracked_[track.label.winner()];
  // What is parked would pull the percentiles down.
  if (const std::optional<float> kmh = track.speed.kmh(); kmh && track.moved)
    ++speeds_[{"", "", track.label.winner()}][coarse(*kmh)];
}

std::string Study::json(const std::string& source, const std::string& cutShort,
                        const Pictures& pictures) {
  using Json = nlohmann::ordered_json;
  tracks_.endAll();
  const std::int64_t endNs = lastNs_ + frameNs_;
  if (frames_ > 0) addSeen(lastNs_, endNs);
  if (!outage_.empty()) addGap({endNs, endNs, outage_});
  const auto rowsOf = [](const std::map<Key, std::uint64_t>& counts) {
    Json rows = Json::array();
    for (const auto& [key, count] : counts) rows.push_back({key[0], key[1], key[2], count});
    return rows;
  };
  Json json{{"source", source},
            {"clock", clockName_},
            {"from", secondsOf(firstNs_.value_or(0))},
            {"to", secondsOf(endNs)},
            {"period", secondsOf(periodNs_)},
            {"frames", frames_},
            {"inferred", inferred_},
            {"cutShort", cutShort},
            {"moreGaps", moreGaps_},
            {"hasGround", !settings_.site.ground.empty()},
            {"tracks", tracked_},
            {"heat", base64Of(pictures.heat)},
            {"paths", base64Of(pictures.paths)},
            {"pathsShown", pictures.pathsShown},
            {"pathsSeen", pictures.pathsSeen}};
  for (const char* list : {"bins", "gaps", "lines", "zones", "speeds"}) json[list] = Json::array();
  for (std::int64_t index = binAt(firstNs_.value_or(0)); frames_ > 0 && index <= binAt(lastNs_);
       ++index) {
    const Bin& bin = bins_[index];
    json["bins"].push_back({{"from", secondsOf(originNs_ + index * periodNs_)},
                            {"seen", secondsOf(bin.seenNs)},
                            {"counts", rowsOf(bin.counts)},
                            {"movements", rowsOf(bin.movements)}});
  }
  for (const Gap& gap : gaps_)
    json["gaps"].push_back(
        {{"from", secondsOf(gap.fromNs)}, {"to", secondsOf(gap.toNs)}, {"reason", gap.reason}});
  for (const ZoneState& shape : shapes_) {
    const ZoneUse& use = zones_[shape.name];
    if (!shape.arrow.empty())
      json["lines"].push_back({{"name", shape.name}, {"directions", shape.directions}});
    if (shape.arrow.empty())
      json["zones"].push_back({{"name", shape.name},
                               {"most", use.most},
                               {"presentSeconds", use.presentSeconds},
                               {"stays", use.stays}});
  }
  for (const auto& [key, histogram] : speeds_)
    json["speeds"].push_back(
        {{"line", key[0]}, {"direction", key[1]}, {"label", key[2]}, {"kmh", histogram}});
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace vidette
