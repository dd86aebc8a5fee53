#include "pipeline/record_run.hpp"

#include "analytics/recount.hpp"
#include "analytics/site.hpp"
#include "core/mapping.hpp"
#include "core/objects.hpp"
#include "core/record_file.hpp"
#include "gst/source/file_frames.hpp"
#include "job/overwrite_guard.hpp"
#include "media/file_kinds.hpp"
#include "media/frame_lists.hpp"
#include "media/parts.hpp"
#include "media/playlists.hpp"
#include "pipeline/clip_cutters.hpp"
#include "pipeline/input_run.hpp"
#include "util/fail.hpp"
#include "util/url.hpp"

namespace vidette {
namespace {

namespace fs = std::filesystem;

void requireSameSize(Size records, Size video, const std::string& path) {
  if (records != video)
    fail("the records were made from ", records.width, "x", records.height, " frames, and ", path,
         " has ", video.width, "x", video.height, ". Set 'video' to their original video.");
}

}  // namespace

/// The records of one source, from one run.
struct RecordRun::Stream {
  Stream(const RecordRun& run, const Scene& first, Input own, std::string path)
      : source(first.source),
        input(std::move(own)),
        video(std::move(path)),
        recount(run.selection_, run.settings_.site, run.settings_.start, input.still),
        results(input, run.job_, run.lease_, run.chosenClasses(),
                input.clipStart.empty() ? nullptr
                                        : cutterOfFile(video, run.settings_.source.videoTrack)) {}

  std::shared_ptr<const ImageView> frameOf(const Scene& scene) {
    const Source& settings = input.settings->source;
    if (!frames) {
      MediaRequest request{.path = video,
                           .framesPerSecond = settings.framesPerSecond,
                           .videoTrack = static_cast<unsigned>(settings.videoTrack),
                           .notify = [](const std::string& /*text*/) {},
                           .onLoss = [](std::uint64_t /*frames*/) {},
                           .makeDeinterlacer = makeDeinterlacer};
      if (isFramePattern(video) || fs::is_directory(video))
        request.pictures = framesAt(video, request.notify);
      frames.emplace(request);
    }
    std::shared_ptr<const ImageView> frame = frames->at(scene.ptsNs.value_or(0));
    requireSameSize(scene.size, uprightSize(frame->size, frame->orientation), video);
    return frame;
  }

  std::string source;  ///< As the records name it.
  Input input;
  std::string video;
  Recount recount;
  InputResults results;
  std::optional<FileFrames> frames;
  std::optional<std::pair<std::uint64_t, std::uint64_t>> last;  ///< A generation and a sequence.
};

RecordRun::RecordRun(const Input& input, const JobServices& job,
                     std::shared_ptr<const OutputLease> lease)
    : input_(input), settings_(*input.settings), job_(job), lease_(std::move(lease)) {
  const std::vector<Stage>& stages = settings_.stages;
  // A record does not say which of several models' settings would be for an object.
  if (std::ranges::count(stages, false, &Stage::chained) == 1) selection_ = stages.front();
  const Stage onlyFilters{.classes = selection_.classes,
                          .confidence = selection_.confidence,
                          .classConfidences = selection_.classConfidences,
                          .minSizes = selection_.minSizes};
  if (stages.size() > 1 || stages.front() != onlyFilters)
    note(
        "it holds saved records, so no model is run on it. Of a model's options, only classes, "
        "confidence, class-confidence and min-size apply.");
  if (settings_.hidesClasses())
    note(
        "only the objects in the records are hidden. A run on the video also hides low-confidence "
        "detections, and looks for small objects in tiles.");
}

RecordRun::~RecordRun() = default;

void RecordRun::note(const std::string& text) {
  constexpr std::size_t kMostNotes = 32;
  if (notes_.size() < kMostNotes && notes_.insert(text).second)
    job_.callbacks.tell({Notice::Kind::Note, concat(input_.path, ": ", text)});
}

KnownClasses RecordRun::chosenClasses() const {
  std::vector<std::string> labels = selection_.classes;
  std::erase_if(labels, [](const std::string& name) { return parseNumber(name).has_value(); });
  return {labels, labels};
}

std::string RecordRun::videoFor(const Scene& scene) const {
  if (!settings_.source.video.empty()) return settings_.source.video;
  // Only a plain file is opened for its name, and a camera's past is in none.
  const fs::path named = scene.source;
  const fs::path beside = fs::path(input_.path).parent_path();
  for (const fs::path& path : {named, beside / named, beside / named.filename()}) {
    std::error_code absent;
    if (!scene.utcNs && fs::is_regular_file(path, absent) && !isPlaylist(path.string()) &&
        !isRecordFile(path))
      return path;
  }
  if (settings_.needsPixels() || !input_.clipStart.empty())
    fail("the outputs need the video that ", input_.path, " was made from, but '",
         excerpt(scene.source), "' was not found. Set 'video' to its path.");
  return "";
}

RecordRun::Stream& RecordRun::streamFor(const Scene& scene) {
  const auto known = std::ranges::find(streams_, scene.source, &Stream::source);
  if (known != streams_.end()) {
    // A later run that added to the file numbers its frames and tracks anew.
    const bool anew =
        !scene.durationNs && known->last > std::pair(scene.generation, scene.sequence);
    if (!anew) streams_.splice(streams_.begin(), streams_, known);
    if (!anew) return streams_.front();
    close(known, "");
  }
  const bool isFirst = !firstSource_;
  const std::string first = firstSource_.value_or(scene.source);
  if (!isFirst && (settings_.draws() || !input_.mot.empty() || !input_.heatmap.empty() ||
                   !settings_.source.video.empty()))
    fail(input_.path,
         " holds several sources or runs, but annotated video, MOT output and heat maps need a "
         "single one. ",
         "Choose a source with 'only', such as '", first, "' or '", scene.source, "'.");
  constexpr std::size_t kMostOpen = 512;
  if (streams_.size() == kMostOpen) close(std::prev(streams_.end()), "");
  Input own = input_;
  const bool renamed = !settings_.source.id.empty() && scene.source == first;
  own.id = renamed ? input_.id : scene.source;
  own.still = scene.sequence == 0 && !scene.utcNs && hasImageExtension(scene.source);
  own.sound = scene.durationNs && hasSoundExtension(scene.source);
  for (std::string* start : {&own.snapshotStart, &own.clipStart}) {
    if (!isFirst && !start->empty()) *start += slugOf(scene.source) + "_";
  }
  const std::string video = own.sound ? "" : videoFor(scene);
  OverwriteGuard guard;
  guard.addInput(video);
  guard.addOutput(input_.annotated);
  guard.addOutput(input_.heatmap);
  if (video.empty() && (lease_->report || !input_.heatmap.empty()))
    note(
        "its video was not found, so the pictures have a plain background. Set 'video' to its "
        "path.");
  if (isFirst) std::tie(firstSource_, video_) = std::pair(scene.source, video);
  return streams_.emplace_front(*this, scene, std::move(own), video);
}

void RecordRun::close(std::list<Stream>::iterator stream, const std::string& cutShort) {
  stream->results.close(cutShort);
  failed_ = failed_ || !stream->results.sinks().failure().empty();
  untracked_ = untracked_ || stream->recount.lacksTracks();
  classes_.insert(stream->recount.classes().begin(), stream->recount.classes().end());
  streams_.erase(stream);
}

void RecordRun::count(const std::function<bool()>& shouldStop) {
  RecordFile file(input_.path, settings_.source.only);
  for (std::uint64_t count = 0; !shouldStop(); ++count) {
    std::optional<Scene> scene = file.next();
    if (!scene) break;
    Stream& stream = streamFor(*scene);
    scene->source = stream.input.id;
    const bool isFrame =
        !scene->durationNs && std::ranges::count(scene->events, "offline", &Event::type) == 0;
    if (isFrame) {
      if (settings_.outputs.onClock && !scene->utcNs && !settings_.start)
        fail("on-clock is set, and ", input_.path, " has no date and time. Give it a start-time.");
      stream.last = {scene->generation, scene->sequence};
      stream.recount.update(*scene);
      for (const std::string& doubt : stream.recount.takeDoubts()) note(doubt);
    }
    const Scene place{.ptsNs = scene->ptsNs, .size = scene->size};
    const MapFrame frame = isFrame && !stream.video.empty()
                               ? MapFrame([&] { return stream.frameOf(place); })
                               : nullptr;
    stream.results.take(std::move(*scene), {}, frame);
    if (count % 256 == 0 && input_.bytes > 0)
      job_.statistics.setFraction(
          input_, static_cast<double>(file.offset()) / static_cast<double>(input_.bytes));
  }
  job_.statistics.addLoss(file.damagedLines());
  if (file.damagedLines() > 0) job_.callbacks.tell({Notice::Kind::Note, file.damage()});
}

void RecordRun::noteUnseenClasses() {
  auto lists = classesNamedBy(settings_.site);
  lists.insert(lists.end(), {{"classes", selection_.classes},
                             {"class-confidence or min-size", ClassLimits(selection_).names()},
                             {"blur", settings_.outputs.blur},
                             {"pixelate", settings_.outputs.pixelate}});
  std::vector<std::string> labels;
  for (const auto& [label, classId] : classes_) labels.push_back(label);
  for (const auto& [user, names] : lists) {
    std::set<std::size_t> seen;
    for (const auto& [label, classId] : classes_) {
      for (const std::size_t place : namesOfClass(label, classId, names)) seen.insert(place);
    }
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (!seen.contains(i))
        note(
            concat(user, " names the class '", excerpt(names[i]), "', which no record has",
                   labels.empty() ? "" : ". The nearest is '" + nearestTo(names[i], labels) + "'"));
    }
  }
}

bool RecordRun::run(GraphContext context) {
  const auto closeAll = [&](const std::string& cutShort) {
    while (!streams_.empty()) close(std::prev(streams_.end()), cutShort);
  };
  try {
    count(context.shouldStop);
  } catch (const std::exception& error) {
    closeAll(error.what());
    // A report must name an input that gave nothing, too.
    if (!firstSource_) InputResults(input_, job_, lease_, {}, nullptr).close(error.what());
    throw;
  }
  closeAll(context.shouldStop() ? kStoppedEarly : "");
  if (context.shouldStop()) return !failed_;
  if (untracked_ && (needsTracks(settings_.site) || !settings_.outputs.tracks.empty()))
    fail(input_.path,
         " has no tracking ids, so nothing in it can cross a line or enter a zone. "
         "Write the records again, with tracking.");
  noteUnseenClasses();
  if (settings_.draws()) draw(std::move(context));
  return !failed_;
}

/// A second pass, so that the tables need not wait for the decoder.
void RecordRun::draw(GraphContext context) {
  Input video = input_;
  video.path = video_;
  video.still = isStillImage(video_);
  RecordFile file(input_.path, settings_.source.only);
  Recount recount(selection_, settings_.site, settings_.start, video.still);
  std::optional<Scene> next = file.next();
  context.stored = [&](const Scene& blank) {
    std::optional<Scene> found;
    const std::int64_t nowNs = blank.ptsNs.value_or(0);
    for (; next && next->ptsNs.value_or(0) <= nowNs + kMillisecondNs; next = file.next()) {
      if (next->durationNs) continue;
      requireSameSize(next->size, uprightSize(blank.size, blank.orientation), video_);
      recount.update(*next);
      if (next->ptsNs.value_or(0) >= nowNs - kMillisecondNs) found = std::move(next);
    }
    return found;
  };
  const bool whole =
      InputRun(video, context, nullptr, job_.statistics).run(job_.callbacks.noteTaker());
  if (whole && next && !next->durationNs)
    fail(video_, " ends before the records do. Is it the video that they were made from?");
}

}  // namespace vidette
