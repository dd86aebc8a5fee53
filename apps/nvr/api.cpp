#include "nvr/api.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <format>
#include <set>

#include "nvr/guard.hpp"
#include "nvr/pages.hpp"

namespace vidette::nvr {
namespace {

Reply replyOf(const Json& json, int status = 200) {
  return {.status = status, .body = textOf(json)};
}

std::shared_ptr<void> takeSlot(std::counting_semaphore<>& slots, const char* what) {
  if (!slots.try_acquire_for(std::chrono::seconds(1)))
    throw Unavailable(std::string("there are too many ") + what + " at once. Try again.");
  return {&slots, [&slots](void* /*slots*/) { slots.release(); }};
}

Reply pageAt(const std::string& path) {
  static const std::map<std::string, std::string_view> kPages = pages();
  static const std::map<std::string, std::string> kTypes{{".html", "text/html; charset=utf-8"},
                                                         {".css", "text/css"},
                                                         {".js", "text/javascript"},
                                                         {".svg", "image/svg+xml"}};
  const auto page = kPages.find(path.size() <= 1 ? "index.html" : path.substr(1));
  if (page == kPages.end()) throw Missing("there is no such page");
  return {.type = kTypes.at(std::filesystem::path(page->first).extension()),
          .body = std::string(page->second)};
}

Json jsonOf(const StoredEvent& event) {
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

std::string clipName(std::string camera, std::int64_t startNs) {
  std::ranges::replace_if(
      camera,
      [](unsigned char letter) {
        return letter >= 0x80 || (std::isalnum(letter) == 0 && letter != '-');
      },
      '_');
  return std::format("{}_{:%Y-%m-%d_%H-%M-%S}Z", camera,
                     std::chrono::sys_seconds(std::chrono::seconds(startNs / kNsPerSecond)));
}

}  // namespace

Reply Api::answer(const Request& request) {
  Reply reply;
  try {
    reply = route(request);
  } catch (const Missing& error) {
    reply = failure(404, error.what());
  } catch (const UsageError& error) {
    reply = failure(400, error.what());
  } catch (const Unavailable& error) {
    reply = failure(503, error.what());
  } catch (const std::exception& error) {
    reply = failure(500, error.what());
  }
  reply.headers.try_emplace("Cache-Control", "no-store");
  return reply;
}

Reply Api::route(const Request& request) {
  static const std::map<std::string, Reply (Api::*)(const Parameters&)> kReaders{
      {"/api/live", &Api::live},           {"/api/timeline", &Api::timeline},
      {"/api/keyframes", &Api::keyframes}, {"/api/records", &Api::records},
      {"/api/clip", &Api::clip},           {"/api/events", &Api::events},
      {"/api/filters", &Api::filters},     {"/api/thumbnail", &Api::thumbnail},
      {"/api/search", &Api::search},       {"/api/protected", &Api::protectedSpans}};
  if (request.method != "GET" && request.method != "HEAD")
    return request.path.starts_with("/api/protected") ? changeProtections(request)
                                                      : changeCameras(request);
  if (request.path == "/api/status") return replyOf(service_.status());
  const auto reader = kReaders.find(request.path);
  return reader != kReaders.end() ? (this->*reader->second)(Parameters(request))
                                  : pageAt(request.path);
}

Reply Api::changeCameras(const Request& request) {
  const std::string start = "/api/cameras/";
  const std::string id = request.path.starts_with(start) ? request.path.substr(start.size()) : "";
  if (request.method == "POST" && request.path == "/api/cameras") {
    service_.cameras.add(parseObject(request.body, "the body"));
    return replyOf(Json::object(), 201);
  }
  if (request.method == "PATCH" && !id.empty()) {
    service_.cameras.change(id, parseObject(request.body, "the body"));
  } else if (request.method == "DELETE" && !id.empty()) {
    service_.cameras.remove(id);
  } else {
    throw Missing("there is no such route");
  }
  return replyOf(Json::object());
}

Reply Api::live(const Parameters& given) {
  constexpr std::size_t kMaxTiles = 16;
  LiveStream::Options options{given.list("camera"), given.list("codec"), given.has("focus")};
  if (options.cameras.empty() || options.cameras.size() > (options.large ? 1 : kMaxTiles))
    throw UsageError("expected from 1 to 16 cameras, and only one with 'focus'");
  if (options.codecs.empty()) options.codecs = {"h264"};
  const std::shared_ptr<void> focus =
      options.large ? service_.analysis.focusOn(options.cameras[0]) : nullptr;
  const auto stream =
      std::make_shared<LiveStream>(service_.cameras, service_.records, std::move(options));
  return {.type = "application/octet-stream",
          .headers = {{"X-Accel-Buffering", "no"}},
          .next = [slot = takeSlot(viewers_, "viewers"), focus, stream] { return stream->next(); }};
}

Reply Api::timeline(const Parameters& given) {
  constexpr std::int64_t kUnnoticedMs = 1000;
  std::vector<std::array<std::int64_t, 2>> spans;
  for (const Segment& segment : service_.catalog.segments(given.required("camera"), given.span())) {
    const std::int64_t startMs = segment.span.startNs / kNsPerMs;
    if (spans.empty() || startMs - spans.back()[1] > kUnnoticedMs) spans.push_back({startMs, 0});
    spans.back()[1] = std::max(spans.back()[1], segment.span.endNs / kNsPerMs);
  }
  return replyOf({{"spans", spans}});
}

Reply Api::keyframes(const Parameters& given) {
  const std::shared_ptr<void> slot = takeSlot(readers_, "readers of recordings");
  std::vector<std::int64_t> times =
      keyframesOf(service_.catalog, given.required("camera"), given.span(3600));
  for (std::int64_t& time : times) time /= kNsPerMs;
  return replyOf({{"times_ms", times}});
}

Reply Api::records(const Parameters& given) {
  Reply reply{.type = "application/jsonl"};
  for (const std::string& record :
       service_.catalog.records(given.required("camera"), given.span(300)))
    reply.body += record + "\n";
  return reply;
}

Reply Api::clip(const Parameters& given) {
  const std::string camera = given.required("camera");
  const std::string format = given.has("format") ? given.text("format") : "mp4";
  const std::shared_ptr<void> download = takeSlot(downloads_, "downloads");
  const std::shared_ptr<void> slot = takeSlot(readers_, "readers of recordings");
  const auto clip = std::make_shared<ClipStream>(service_.catalog, camera, given.span(3600), format,
                                                 ClipOptions{given.list("codec")});
  const std::optional<TimeSpan> span = clip->span();
  if (!span) throw Missing("nothing was recorded then");
  return {.type = format == "mp4" ? "video/mp4" : "video/matroska",
          .headers = {{"Content-Disposition", std::format(R"(attachment; filename="{}.{}")",
                                                          clipName(camera, span->startNs), format)},
                      {"Clip-Start-Ms", std::to_string(span->startNs / kNsPerMs)},
                      {"Clip-End-Ms", std::to_string(span->endNs / kNsPerMs)}},
          .read = [clip, download](std::size_t offset,
                                   std::size_t most) { return clip->read(offset, most); },
          .bytes = clip->size()};
}

Reply Api::protectedSpans(const Parameters& /*given*/) {
  Json list = Json::array();
  for (const ProtectedSpan& own : service_.catalog.protectedSpans())
    list.push_back({{"id", own.id},
                    {"camera", own.camera},
                    {"from", own.span.startNs / kNsPerMs},
                    {"to", own.span.endNs / kNsPerMs},
                    {"note", own.note}});
  return replyOf({{"spans", list}});
}

Reply Api::changeProtections(const Request& request) {
  const std::string start = "/api/protected/";
  if (request.method == "DELETE" && request.path.starts_with(start)) {
    const Request named{.parameters = {{"id", request.path.substr(start.size())}}};
    if (!service_.catalog.unprotect(Parameters(named).id("id")))
      throw Missing("there is no such protected span");
    return replyOf(Json::object());
  }
  if (request.method != "POST" || request.path != "/api/protected")
    throw Missing("there is no such route");
  Request members;
  const Json body = parseObject(request.body, "the body");
  for (const auto& [key, value] : body.items()) {
    if (key != "camera" && key != "from" && key != "to" && key != "note")
      throw UsageError("a protected span has no '" + key + "'");
    members.parameters.emplace(key, value.is_string() ? value.get<std::string>() : textOf(value));
  }
  const Parameters given(members);
  const std::string camera = given.text("camera");
  // A misspelt name would protect nothing, and nobody would know.
  if (!camera.empty() && !service_.cameras.find(camera) &&
      std::ranges::count(service_.catalog.cameras(), camera) == 0)
    throw Missing("there is no camera '" + camera + "'");
  const TimeSpan span{given.timeNs("from"), given.timeNs("to")};
  return replyOf({{"id", service_.catalog.protect({0, camera, span, given.text("note")})}}, 201);
}

Reply Api::events(const Parameters& given) {
  Json list = Json::array();
  for (const StoredEvent& event : service_.catalog.events(queryOf(given)))
    list.push_back(jsonOf(event));
  return replyOf({{"events", list}});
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

std::vector<float> Api::embedPicked(const Parameters& given) {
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
  return service_.people.embeddingOf(
      Picture{&frame->image.rgb[y * stride + std::size_t{3} * x], size, stride});
}

Reply Api::search(const Parameters& given) {
  const EventQuery query = queryOf(given);
  const std::shared_ptr<void> slot = takeSlot(readers_, "searches");
  const SearchIndex& index = given.has("text") ? service_.things : service_.people;
  const std::int64_t like = given.has("like") ? given.id("like") : 0;
  if (!given.has("text") && like == 0 && !given.has("seen"))
    throw UsageError("expected the parameter 'like', 'seen' or 'text'");
  const std::vector<float> embedding = given.has("text") ? index.embeddingOf(given.text("text"))
                                       : like != 0       ? index.embeddingOf(like)
                                                         : embedPicked(given);
  Json list = Json::array();
  for (const auto& [id, similarity] : index.nearest(embedding, query)) {
    if (id == like) continue;
    for (const StoredEvent& event : service_.catalog.eventsById({id}))
      list.emplace_back(jsonOf(event))["similarity"] = std::round(1000 * similarity) / 1000;
  }
  return replyOf({{"events", list}});
}

}  // namespace vidette::nvr
