#include <cmath>

#include "analytics/site.hpp"
#include "analytics/site_layout.hpp"
#include "draw/picture_file.hpp"
#include "draw/track_map.hpp"
#include "gst/source/first_frame.hpp"
#include "gst/support/initialize.hpp"
#include "job/inputs.hpp"
#include "job/job_parts.hpp"
#include "job/overwrite_guard.hpp"
#include "preprocess/rgb_copy.hpp"
#include "util/fail.hpp"
#include "util/notice.hpp"
#include "util/text.hpp"
#include "vidette/pipeline.hpp"
#include "vidette/tools.hpp"

namespace vidette {
namespace {

constexpr Triple kGridColor{255, 255, 255};

/// 1, 2 or 5 times a power of ten, and at least `least`.
double roundStep(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

void drawPixelGrid(Sketch& sketch) {
  const Box frame = Rect::of(sketch.frame()).box();
  const int step =
      static_cast<int>(roundStep(std::max(std::max(frame.width, frame.height) / 20, 1.0F)));
  for (const bool labels : {false, true}) {
    for (const bool upright : {true, false}) {
      for (int at = step; at < (upright ? sketch.frame().width : sketch.frame().height);
           at += step) {
        const auto place = static_cast<float>(at);
        const Point start = upright ? Point{place, 0} : Point{0, place};
        const Point end = upright ? Point{place, frame.height} : Point{frame.width, place};
        if (labels) sketch.label(std::to_string(at), start, {}, kGridColor, 0.8F);
        if (!labels) sketch.stroke(std::array{start, end}, kGridColor, 1, 0.35F);
      }
    }
  }
}

/// Its squares look wrong if a point is.
void drawGround(Sketch& sketch, const Ground& ground) {
  constexpr Triple kGreen{110, 255, 130};
  std::vector<Point> places;
  for (const Ground::Mark& mark : ground.marks()) {
    const Ground::Place place = ground.placeOf(mark.pixel).value_or(Ground::Place{});
    places.push_back({static_cast<float>(place.x), static_cast<float>(place.y)});
  }
  const Box area = boundsOf(places);
  const double step = roundStep(std::max(area.width, area.height) / 15);
  const auto line = [&](Ground::Place from, Ground::Place to) {
    const std::optional<Point> start = ground.pixelOf(from);
    const std::optional<Point> end = ground.pixelOf(to);
    if (start && end) sketch.stroke(std::array{*start, *end}, kGreen, 1.2F, 0.7F);
  };
  for (int i = 0; i * step <= area.width * 1.01; ++i)
    line({area.x + i * step, area.y}, {area.x + i * step, area.bottom()});
  for (int i = 0; i * step <= area.height * 1.01; ++i)
    line({area.x, area.y + i * step}, {area.right(), area.y + i * step});
  for (const Ground::Mark& mark : ground.marks()) {
    sketch.dot(mark.pixel, kGreen, 7);
    sketch.label(concat(mark.given.x, ", ", mark.given.y), mark.pixel, {1.2F, -1.2F}, kGreen, 0.8F);
  }
  const Box frame = Rect::of(sketch.frame()).box();
  sketch.label(concat("green squares are ", step, " m"), {frame.width, frame.height}, {-1, -1},
               kGreen, 0.8F);
}

void drawIgnored(Sketch& sketch, std::vector<Point> area) {
  constexpr Triple kRed{255, 90, 90};
  sketch.fill(area, kRed, 0.3F);
  area.push_back(area.front());
  sketch.stroke(area, kRed, 2);
  sketch.label("ignored", boundsOf(area).center(), {}, kRed, 0.8F);
}

struct PreviewFrame {
  Size size{};
  Image frame{};
};

PreviewFrame lookWithoutModel(const Input& input, double atSeconds) {
  constexpr GstClockTime kCameraPatience = 20 * GST_SECOND;
  PreviewFrame shown;
  initializeGStreamer();
  Source source = input.settings->source;
  source.location = input.live() ? input.liveLocation : input.path;
  std::optional<GstClockTime> firstNs;
  std::unique_ptr<VideoFrame> latest;
  const auto keep = [&](GstSample* sample) {
    latest = mapFrame(sample);
    const GstClockTime timeNs = GST_BUFFER_PTS(gst_sample_get_buffer(sample));
    if (!firstNs) firstNs = timeNs;
    return !input.live() && static_cast<std::int64_t>(timeNs - *firstNs) < nsOf(atSeconds);
  };
  forEachFrame(source, keep, input.live() ? kCameraPatience : GST_CLOCK_TIME_NONE);
  shown.size = uprightSize(latest->view().size, latest->view().orientation);
  shown.frame = cropOf(latest->view(), Rect::of(shown.size));
  return shown;
}

PreviewFrame lookWithPaths(const Input& input, const PreviewJob& job, TrackMap& map,
                           const Notify& note) {
  Job part = jobFor(input);
  part.sources[0].site = {.ignore = input.settings->site.ignore};
  part.sources[0].outputs = {};
  part.skipDecoding = part.skipStill = false;
  Pipeline pipeline(part);
  PreviewFrame shown;
  std::string failure;
  std::optional<Scene> first;
  bool framed = false;
  pipeline.onNotice([&](const Notice& notice) {
    if (notice.kind == Notice::Kind::Failure) failure = notice.text;
    if (notice.kind == Notice::Kind::Note) note(notice.text);
  });
  pipeline.onResult([&](const Result& result) {
    const Scene& scene = result.scene;
    if (input.live() && !result.crop && !scene.durationNs) pipeline.stop();
    if (scene.size == Size{}) return;
    if (first && scene.source != first->source)
      fail(input.path, " holds several sources. Choose one with 'only', such as '", first->source,
           "' or '", scene.source, "'.");
    const double seconds =
        first ? secondsOf(scene.ptsNs.value_or(0) - first->ptsNs.value_or(0)) : 0;
    if (result.crop && (!first || (!framed && seconds >= job.atSeconds))) {
      shown.frame = result.crop(Rect::of(scene.size).box());
      framed = seconds >= job.atSeconds;
    }
    if (!first) first = scene;
    shown.size = scene.size;
    map.add(scene);
    if (!input.records && seconds >= std::max(job.seconds, job.atSeconds)) pipeline.stop();
  });
  pipeline.run();
  if (!failure.empty() || !first) fail(failure.empty() ? input.id + " gave no frame" : failure);
  map.breakOff();
  if (shown.frame.rgb.empty()) {
    note("the video '" + first->source +
         "' was not found, so the background is plain. Set 'video' to its path.");
    shown.frame = blankPicture(shown.size);
  }
  return shown;
}

}  // namespace

void preview(const PreviewJob& job, const std::function<void(const std::string&)>& given) {
  const Notify note = given ? given : [](const std::string& /*text*/) {};
  if (!isPictureName(job.picture))
    fail<UsageError>("cannot write a preview to ", job.picture,
                     "; expected a name that ends in .png or .jpg");
  Job timeless = job.job;
  timeless.outputs = {};
  timeless.site.rules.clear();
  for (Source& source : timeless.sources) {
    source.outputs = {};
    source.site.rules.clear();
  }
  const std::vector<Input> inputs = planInputs(timeless);
  const Input& input = inputs.at(0);
  if (inputs.size() > 1) note("this shows " + input.id + ", the first of several inputs");
  OverwriteGuard guard;
  guard.addInput(input.path);
  guard.addInput(input.settings->source.video);
  guard.addOutput(job.picture);

  const Site& site = input.settings->site;
  TrackMap map(site);
  const bool hasPaths =
      input.records || !job.job.stages.empty() || !input.settings->source.stages.empty();
  if (!hasPaths && !input.still) note("to see the paths too, give records or a model");
  const PreviewFrame shown =
      hasPaths ? lookWithPaths(input, job, map, note) : lookWithoutModel(input, job.atSeconds);
  for (const std::string& doubt : doubtsAbout(site, shown.size)) note(doubt);

  const SiteLayout layout(site, shown.size);
  Sketch sketch(shown.frame, shown.size);
  drawPixelGrid(sketch);
  map.drawPaths(sketch);
  if (layout.ground) drawGround(sketch, *layout.ground);
  for (const std::vector<Point>& area : layout.ignored) drawIgnored(sketch, area);
  sketch.shapes(layout.zones);
  sketch.shapes(layout.lines);
  writePicture(sketch.image(), job.picture);
}

}  // namespace vidette
