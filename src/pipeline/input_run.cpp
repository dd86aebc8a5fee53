#include "pipeline/input_run.hpp"

#include <utility>

#include "gst/source/file_reader.hpp"
#include "gst/support/graph.hpp"
#include "util/descriptors.hpp"
#include "util/fail.hpp"
#include "util/text.hpp"

namespace vidette {

bool InputRun::run(const Notify& notify) {
  if (!input_.problem.empty()) fail(input_.problem);
  constexpr std::size_t kInputDescriptors = 16;
  requireDescriptors(kInputDescriptors);
  InputGraph graph(input_, context_,
                   [this](Scene scene, const FrameTrace& trace, const MapFrame& frame) {
                     if (frame || scene.durationNs) ++(frame ? frames_ : windows_);
                     if (results_ != nullptr) results_->take(std::move(scene), trace, frame);
                   });
  gst_element_set_state(graph.pipeline(), GST_STATE_PLAYING);  // A failure is on the bus too.
  const bool whole = watchBus(graph, notify);
  graph.close(whole && frames_ > 0);
  statistics_.addSteps(graph.steps());
  if (results_ != nullptr)
    results_->close(error_.empty() && endedEarly_ && !input_.live() ? kStoppedEarly : error_);

  if (!error_.empty()) {
    fail(error_,
         frames_ > 0 ? concat(" The ", frames_.load(), " frames before that were analysed.") : "");
  }
  if (const std::string failure = graph.pushFailure(); !failure.empty()) fail(failure);
  if (endedEarly_) return false;
  if (frames_ > 0 && windows_ == 0 && !input_.still && !context_.stages->onSound.empty())
    notify("there is no sound in " + name());
  if (frames_ + windows_ == 0)
    fail(name(), " has no frame that can be decoded: it is cut short or damaged");
  return true;
}

bool InputRun::watchBus(InputGraph& graph, const Notify& notify) {
  const auto wanted = static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR |
                                                  GST_MESSAGE_WARNING | GST_MESSAGE_ELEMENT);
  // Waking costs little, but there may be hundreds of cameras.
  const GstClockTime pollInterval =
      (input_.live() && !input_.settings->lowLatency ? 200 : 50) * GST_MSECOND;
  for (;;) {
    const MessageRef message(
        gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(graph.pipeline()), pollInterval, wanted));
    const GstMessageType type = message ? GST_MESSAGE_TYPE(message.get()) : GST_MESSAGE_UNKNOWN;
    if (type == GST_MESSAGE_EOS || type == GST_MESSAGE_UNKNOWN) {
      if (const auto duration = graph.durationNs()) durationNs_ = duration;
      if (durationNs_ && results_ != nullptr)
        statistics_.setFraction(input_, static_cast<double>(results_->positionNs()) /
                                            static_cast<double>(*durationNs_));
    }
    if (type == GST_MESSAGE_EOS) return true;
    if (input_.live() && message && graph.isFromSource(message.get())) {
      noteHealth(message.get(), notify);
    } else if (message) {
      noteFlaw(message.get(), notify);
    }
    if (type == GST_MESSAGE_ERROR) {
      noteError(graph, message.get());
      if (!graph.isFromSource(message.get())) return false;
    }
    if (context_.follow) context_.follow(graph);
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

void InputRun::noteFlaw(GstMessage* message, const Notify& notify) {
  if (guint64 frames = 0;
      gst_message_has_name(message, kLossMessage) &&
      gst_structure_get_uint64(gst_message_get_structure(message), "frames", &frames))
    statistics_.addLoss(frames);
  // A decoder of GStreamer's can warn on every frame.
  constexpr std::size_t kMostWarnings = 16;
  if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_WARNING && warnings_.size() < kMostWarnings &&
      warnings_.insert(textOf(message)).second)
    notify(concat(name(), ": ", textOf(message)));
}

void InputRun::noteError(const InputGraph& graph, GstMessage* message) {
  if (!error_.empty()) return;  // Later ones follow from the first.
  error_ = textOf(message);
  if (error_.find(name()) != std::string::npos) return;
  const bool reading = graph.isFromSource(message) && !input_.live();
  error_ = concat(reading ? "cannot read " : "", name(), ": ", error_);
}

}  // namespace vidette
