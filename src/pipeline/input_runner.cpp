#include "pipeline/input_runner.hpp"

#include <utility>

#include "pipeline/clip_cutters.hpp"
#include "pipeline/input_run.hpp"
#include "pipeline/record_run.hpp"
#include "util/fail.hpp"
#include "util/log.hpp"
#include "vidette/camera.hpp"

namespace vidette {
namespace {

/// A live source's clips need its encoded frames, which only a shared connection hands out.
Input withCameraForClips(Input input) {
  if (!input.live() || input.camera || input.clipStart.empty()) return input;
  Source source = input.settings->source;
  source.id = slugOf(input.id);
  input.camera = std::make_shared<Camera>(source);
  input.liveLocation = input.path;
  return input;
}

std::unique_ptr<ClipCutter> cutterFor(const Input& input, const OutputHost& host) {
  if (input.clipStart.empty() || input.still || input.sound) return nullptr;
  return input.camera ? cutterOfCamera(*input.camera, host)
                      : cutterOfFile(input.path, input.settings->source.videoTrack);
}

}  // namespace

void InputRunner::prepare(const std::vector<Input>& planned) {
  for (const Input& input : planned) {
    if (input.settings->outputs.show && !input.live() && !window_) window_.emplace();
    serverFor(input);
  }
}

const MediaServer* InputRunner::serverFor(const Input& input) {
  if (input.servedPath.empty()) return nullptr;
  const Endpoint endpoint = Endpoint::parse(input.settings->outputs.serve);
  const std::scoped_lock lock(mutex_);
  return &servers_.try_emplace(endpoint.address(), endpoint, job_.callbacks.noteTaker())
              .first->second;
}

InputRunner::Outcome InputRunner::run(const Input& input, const Stages& stages,
                                      const SourceThread& thread, JobOutputs::Lease& lease) {
  logInfo(Topic::Job, "starting ", input.id);
  std::atomic<bool>& stopping = job_.host.stopping;
  const Notify note = job_.callbacks.noteTaker();
  GraphContext context{
      &stages,
      {.enlargement = stages.enlargement, .windowClosed = &stopping, .notify = note},
      thread.telemetry,
      [&] { return stopping || thread.removed; }};
  std::optional<Window> ownWindow;
  if (input.settings->outputs.show)
    context.pictures.window = thread.inputs.empty() && window_ ? &*window_ : &ownWindow.emplace();
  if (const MediaServer* server = serverFor(input)) {
    context.pictures.servedUrl = server->urlToPublish(input.servedPath);
    note(concat(input.id, " is served at ", server->urlToPlay(input.servedPath)));
  }
  if (input.records) return {.outputFailed = !RecordRun(input, job_, lease).run(context)};
  return runStages(withCameraForClips(input), context, thread, lease);
}

InputRunner::Outcome InputRunner::runStages(const Input& input, GraphContext context,
                                            const SourceThread& thread, JobOutputs::Lease& lease) {
  InputResults results(input, job_, lease, context.stages->classes, cutterFor(input, job_.host));
  InputSinks& sinks = results.sinks();
  const auto isInVain = [&] { return sinks.exhausted() && !input.settings->draws(); };
  context.shouldStop = [&, asked = context.shouldStop] { return asked() || isInVain(); };
  std::shared_ptr<const SourceSettings> applied;
  context.follow = [&](InputGraph& graph) {
    const auto changed = input.live() ? threads_.changedSettingsOf(thread) : nullptr;
    if (std::exchange(applied, changed) == changed) return;
    try {
      models_.load({.settings = changed});  // For its check of the classes.
      lease = outputs_.shared().lease(changed->outputs, changed->site);
      sinks.changeSite(changed->site, lease);
      graph.changeSite(changed->site);
    } catch (const std::exception& error) {
      job_.callbacks.tell(
          {Notice::Kind::Failure,
           concat(input.id, " keeps its previous lines, zones and rules: ", error.what())});
    }
  };
  const bool whole =
      !isInVain() &&
      InputRun(input, context, &results, job_.statistics).run(job_.callbacks.noteTaker());
  logInfo(Topic::Job, whole ? "finished " : "stopped ", input.id);
  return {!sinks.failure().empty(), isInVain(), whole && sinks.complete(), sinks.checksum(),
          sinks.hidNothing()};
}

}  // namespace vidette
