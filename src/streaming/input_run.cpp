#include "streaming/input_run.hpp"

#include <utility>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "core/text_file.hpp"
#include "gst/support/graph.hpp"
#include "publish/tables.hpp"

namespace vidette {
namespace {

constexpr GstClockTime kPollInterval = 50 * GST_MSECOND;

std::string seconds(std::int64_t nanoseconds) {
  return formatFixed(static_cast<double>(nanoseconds) / kSecondNs, 1) + " s";
}

/// The AVI demuxer measures what is there, so only the header knows what should be.
bool isShorterThanItsHeaderSays(const Input& input) {
  const std::string start = readStart(input.path, 8);
  if (start.size() < 8 || !start.starts_with("RIFF")) return false;
  const std::uint32_t declared = GST_READ_UINT32_LE(start.data() + 4);
  return declared != UINT32_MAX && declared > input.bytes;
}

}  // namespace

InputRun::InputRun(const Input& input, const GraphContext& context, Ledger& ledger, Deliver deliver,
                   Answers::Write write)
    : input_(input),
      context_(context),
      ledger_(ledger),
      deliver_(std::move(deliver)),
      answers_(input, context.stages->chosenLabels, std::move(write)) {}

bool InputRun::run(const Notify& notify) {
  if (!input_.problem.empty()) fail(input_.problem);
  if (!input_.live()) requireFile(input_.path, "input");
  InputGraph graph(input_, context_, std::bind_front(&InputRun::take, this));
  gst_element_set_state(graph.pipeline(), GST_STATE_PLAYING);  // A failure is on the bus too.
  const bool whole = watchBus(graph, notify);
  graph.close(whole && frames_ > 0);
  ledger_.addSteps(graph.steps());
  answers_.finish();

  if (!error_.empty()) {
    fail(error_,
         frames_ > 0 ? concat(" The ", frames_.load(), " frames before that were analysed.") : "");
  }
  if (const std::string failure = graph.pushFailure(); !failure.empty()) fail(failure);
  if (endedEarly_) return false;
  if (frames_ > 0 && windows_ == 0 && !input_.still && !context_.stages->onSound.empty())
    notify("there is no sound in " + input_.path);
  if (frames_ + windows_ == 0)
    fail(input_.path, " has no frame that can be decoded: it is cut short or damaged");
  if (!input_.live()) noteIfShort(notify);
  return true;
}

void InputRun::take(Scene scene, const FrameTrace& trace, const MapFrame& frame) {
  if (!frame && !scene.durationNs) {
    answers_.breakOff();
    ledger_.addOutage(input_.id);
    return deliver_({scene}, trace);
  }
  if (scene.durationNs) {
    ledger_.addWindow(scene);
    ++windows_;
    if (frames_ == 0) positionNs_ = scene.ptsNs.value_or(0) + *scene.durationNs;
    return deliver_({scene}, trace);
  }
  if (!input_.mot.empty()) {
    if (!mot_) mot_.emplace(input_.mot, OutputFile::Mode::Replace);
    mot_->write(motRows(scene, static_cast<std::int64_t>(frames_) + 1,
                        input_.recipe->track && !input_.still));
  }
  answers_.take(scene, frame);
  newestTrack_ = ledger_.addFrame(scene, newestTrack_);
  positionNs_ = scene.ptsNs.value_or(0);
  ++frames_;
  deliver_({scene, [&](const Box& box) { return answers_.crop(box, frame); }}, trace);
}

bool InputRun::watchBus(InputGraph& graph, const Notify& notify) {
  const auto wanted = static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR |
                                                  GST_MESSAGE_WARNING | GST_MESSAGE_ELEMENT);
  bool warned = false;
  for (;;) {
    const MessageRef message(
        gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(graph.pipeline()), kPollInterval, wanted));
    const GstMessageType type = message ? GST_MESSAGE_TYPE(message.get()) : GST_MESSAGE_UNKNOWN;
    if (type == GST_MESSAGE_EOS || type == GST_MESSAGE_UNKNOWN) {
      if (const auto duration = graph.durationNs()) durationNs_ = duration;
      if (durationNs_)
        ledger_.setFraction(input_,
                            static_cast<double>(positionNs_) / static_cast<double>(*durationNs_));
    }
    if (type == GST_MESSAGE_EOS) return true;
    if (input_.live() && message && graph.isFromSource(message.get())) {
      noteHealth(message.get(), notify);
    } else if (type == GST_MESSAGE_WARNING && !std::exchange(warned, true)) {
      // A damaged stream can warn on every frame.
      notify(input_.path + ": " + textOf(message.get()));
    }
    if (type == GST_MESSAGE_ERROR) {
      noteError(graph, message.get());
      if (!graph.isFromSource(message.get())) return false;
    }
    if (!endedEarly_ && (context_.shouldStop() || !error_.empty())) {
      endedEarly_ = true;
      if (!graph.endEarly()) return false;
    }
  }
}

void InputRun::noteHealth(GstMessage* message, const Notify& notify) {
  if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_WARNING) return notify(textOf(message));
  if (!gst_message_has_name(message, "vidette-event")) return;
  const bool online =
      orEmpty(gst_structure_get_string(gst_message_get_structure(message), "type")) == "online";
  if (std::exchange(offline_, !online) && online) notify(input_.id + " is online");
}

void InputRun::noteError(const InputGraph& graph, GstMessage* message) {
  if (!error_.empty()) return;  // Later ones follow from the first.
  error_ = textOf(message);
  if (error_.find(input_.path) != std::string::npos) return;
  if (!graph.isFromSource(message) || input_.live()) {
    error_ = concat(input_.path, ": ", error_);
  } else if (frames_ + windows_ == 0 && !durationNs_) {
    error_ = concat(
        "cannot read ", input_.path,
        context_.stages->onFrames.empty() ? " as sound: " : " as a video or an image: ", error_);
  } else {
    error_ = concat(input_.path, " is cut short or damaged: ", error_);
  }
}

void InputRun::noteIfShort(const Notify& notify) const {
  if (isShorterThanItsHeaderSays(input_))
    return notify(input_.path + " is cut short: its header promises more");
  if (input_.still || !durationNs_) return;
  const std::int64_t step =
      frames_ == 0
          ? 0
          : positionNs_ / static_cast<std::int64_t>(std::max<std::uint64_t>(frames_ - 1, 1));
  const std::int64_t missing = *durationNs_ - positionNs_ - step;
  if (missing > std::max(kSecondNs, *durationNs_ / 50)) {
    notify(concat(input_.path, frames_ > 0 ? ": the video" : ": the sound", " ends at ",
                  seconds(positionNs_ + step), " of ", seconds(*durationNs_),
                  ", so the file may be cut short"));
  }
}

}  // namespace vidette
