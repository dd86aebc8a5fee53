#include <algorithm>

#include "nvr/api.hpp"
#include "nvr/json_members.hpp"

namespace vidette::nvr {
namespace {

/// Such as gate_2026-03-01_08-00-00+0100, or with a Z in UTC.
std::string clipName(std::string camera, std::int64_t startNs, const TimeZone& zone) {
  std::ranges::replace_if(
      camera,
      [](unsigned char letter) {
        return letter >= 0x80 || (std::isalnum(letter) == 0 && letter != '-');
      },
      '_');
  const bool isUtc = zone.clockNs(startNs) == startNs;
  return camera + zone.format(startNs, isUtc ? "_%F_%H-%M-%SZ" : "_%F_%H-%M-%S%z");
}

}  // namespace

Reply Api::live(const Parameters& given) {
  constexpr std::size_t kMaxTiles = 16;
  LiveStream::Options options{given.list("camera"), given.list("codec"), given.has("focus"),
                              given.has("sound")};
  if (options.cameras.empty() || options.cameras.size() > (options.large ? 1 : kMaxTiles))
    throw UsageError("expected from 1 to 16 cameras, and only one with 'focus'");
  if (options.codecs.empty()) options.codecs = {"h264"};
  const std::shared_ptr<void> focus =
      options.large ? service_.analysis.focusOn(options.cameras[0]) : nullptr;
  const auto stream =
      std::make_shared<LiveStream>(service_.cameras, service_.records, std::move(options));
  return {.type = "application/octet-stream",
          .headers = {{"X-Accel-Buffering", "no"}},
          .next = [this, slot = takeSlot(viewers_, "viewers"), focus, stream,
                   credentials = guard_.credentialsOf(given.request)] {
            // It ends with its viewer's login.
            return guard_.visitorWith(credentials) ? std::optional(stream->next()) : std::nullopt;
          }};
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
  const std::string name = clipName(camera, span->startNs, given.zone()) + "." + format;
  return {.type = format == "mp4" ? "video/mp4" : "video/matroska",
          .headers = {{"Content-Disposition", "attachment; filename=\"" + name + "\""},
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

Reply Api::unprotect(const Parameters& given) {
  const Request named{.parameters = {{"id", given.lastStep}}};
  if (!service_.catalog.unprotect(Parameters(named).id("id")))
    throw Missing("there is no such protected span");
  return replyOf(Json::object());
}

Reply Api::protect(const Parameters& asked) {
  Request members;
  const Json body = asked.body();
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

}  // namespace vidette::nvr
