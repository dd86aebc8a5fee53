#include <algorithm>
#include <cmath>
#include <set>

#include "nvr/api.hpp"

namespace vidette::nvr {
namespace {

Json jsonOfEvent(const StoredEvent& event) {
  Json json{{"id", event.id},
            {"camera", event.camera},
            {"time_ms", event.utcNs / kNsPerMs},
            {"type", event.type},
            {"zone", event.name},
            {"class", event.label},
            {"thumbnail", event.hasThumbnail}};
  if (const Json details = Json::parse(event.details, nullptr, false); details.is_object())
    json.update(details);
  return json;
}

EventQuery queryOf(const Parameters& given) {
  return {.camera = given.text("camera"),
          .type = given.text("type"),
          .name = given.text("zone"),
          .label = given.text("class"),
          .span = given.span(),
          .afterId = given.has("after") ? given.id("after") : 0,
          .limit = given.has("limit") ? given.number("limit", 1, 1000) : 100};
}

}  // namespace

Json Api::listOf(const std::vector<StoredEvent>& events) const {
  std::vector<std::int64_t> objects;
  std::vector<std::int64_t> rules;
  for (const StoredEvent& event : events) {
    if (event.type == "object") objects.push_back(event.id);
    if (event.type == "rule") rules.push_back(event.id);
  }
  const std::set<std::int64_t> findable = service_.people.knownOf(objects);
  const std::set<std::int64_t> unseen = service_.alerts.unseenOf(rules);
  Json list = Json::array();
  for (const StoredEvent& event : events) {
    Json& json = list.emplace_back(jsonOfEvent(event));
    if (findable.contains(event.id)) json["findable"] = true;
    if (event.type == "rule") json["seen"] = !unseen.contains(event.id);
  }
  return list;
}

Reply Api::events(const Parameters& given) {
  const Catalog& catalog = service_.catalog;
  if (given.has("id")) return replyOf({{"events", listOf(catalog.eventsById({given.id("id")}))}});
  return replyOf(
      {{"events", listOf(given.has("event_id") ? catalog.eventsById(service_.alerts.withEventId(
                                                     given.text("event_id")))
                                               : catalog.events(queryOf(given)))}});
}

Reply Api::alerts(const Parameters& given) {
  EventQuery query = queryOf(given);
  query.type = "rule";
  const Catalog& catalog = service_.catalog;
  return replyOf(
      {{"events", listOf(given.has("unseen") ? catalog.eventsById(service_.alerts.unseen(query))
                                             : catalog.events(query))},
       {"unseen", service_.alerts.unseenCount()}});
}

Reply Api::markAlerts(const Parameters& given) {
  const Json body = given.body();
  const bool seen = flagIn("seen", body.value("seen", Json(true)));
  const Json ids = body.value("ids", Json());
  const Json through = body.value("through", Json());
  if (ids.is_array() && std::ranges::all_of(ids, &Json::is_number_integer) && through.is_null()) {
    service_.alerts.mark(ids.get<std::vector<std::int64_t>>(), seen);
  } else if (through.is_number_integer() && seen && ids.is_null()) {
    service_.alerts.markSeenThrough(through);
  } else {
    throw UsageError(
        "expected 'ids', a list of event ids, or 'through', the id of the last event seen");
  }
  return replyOf({{"unseen", service_.alerts.unseenCount()}});
}

Reply Api::filters(const Parameters& /*given*/) {
  const std::vector<StoredEvent> kinds = service_.catalog.eventKinds();
  const auto valuesOf = [&](std::string StoredEvent::* member) {
    std::set<std::string> values;
    for (const StoredEvent& kind : kinds) values.insert(kind.*member);
    values.erase("");
    return values;
  };
  return replyOf({{"camera", valuesOf(&StoredEvent::camera)},
                  {"class", valuesOf(&StoredEvent::label)},
                  {"zone", valuesOf(&StoredEvent::name)},
                  {"type", valuesOf(&StoredEvent::type)}});
}

Reply Api::thumbnail(const Parameters& given) {
  std::string bytes = service_.catalog.thumbnail(given.id("event"));
  if (bytes.empty()) throw Missing("that event has no thumbnail");
  return {.type = "image/jpeg",
          .body = std::move(bytes),
          .headers = {{"Cache-Control", "private, max-age=600"}}};
}

void Api::withPicked(const Parameters& given,
                     const std::function<void(const Picture&)>& use) const {
  const std::int64_t timeNs = given.timeNs("time");
  const std::optional<PlayedFrame> frame =
      Player(service_.catalog, given.required("seen"), {timeNs, timeNs + kNsPerSecond}).next();
  if (!frame) throw Missing("nothing was recorded then");
  const auto [width, height] = frame->image.size;
  const auto pixels = [&](const char* key, int whole) {
    return static_cast<int>(given.number(key, 0.0, 1.0) * whole);
  };
  const int x = pixels("x", width);
  const int y = pixels("y", height);
  const Size size{std::min(pixels("width", width), width - x),
                  std::min(pixels("height", height), height - y)};
  if (size.width < 1 || size.height < 1) throw UsageError("the box is empty");
  const std::size_t stride = std::size_t{3} * width;
  use(Picture{&frame->image.rgb[y * stride + std::size_t{3} * x], size, stride});
}

Reply Api::crop(const Parameters& given) {
  constexpr int kSide = 256;
  const std::shared_ptr<void> slot = takeSlot(readers_, "readers of recordings");
  Reply reply{.type = "image/jpeg"};
  withPicked(given, [&](const Picture& picture) { reply.body = toJpeg(picture, kSide); });
  return reply;
}

Reply Api::search(const Parameters& given) {
  const EventQuery query = queryOf(given);
  const std::shared_ptr<void> slot = takeSlot(readers_, "searches");
  const bool byWords = given.has("text");
  const SearchIndex& index = byWords ? service_.things : service_.people;
  const std::int64_t like = given.has("like") ? given.id("like") : 0;
  std::vector<float> embedding;
  if (byWords) {
    embedding = index.embeddingOf(given.text("text"));
  } else if (like != 0) {
    embedding = index.embeddingOf(like);
  } else if (given.has("seen")) {
    withPicked(given, [&](const Picture& picture) { embedding = index.embeddingOf(picture); });
  } else {
    throw UsageError("expected the parameter 'like', 'seen' or 'text'");
  }
  std::vector<std::int64_t> ids;
  std::map<std::int64_t, double> similarities;
  for (const auto& [id, similarity] : index.nearest(embedding, query)) {
    if (id != like) ids.push_back(id);
    similarities[id] = std::round(1000 * similarity) / 1000;
  }
  const double likely = service_.cameras.current().job->likelySimilarity;
  Json list = listOf(service_.catalog.eventsById(ids));
  for (Json& event : list) {
    const double similarity = similarities[event["id"].get<std::int64_t>()];
    event["similarity"] = similarity;
    if (!byWords) event["likely"] = similarity >= likely;
  }
  return replyOf({{"events", list}});
}

}  // namespace vidette::nvr
