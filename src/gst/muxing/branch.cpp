#include "gst/muxing/branch.hpp"

#include "core/mapping.hpp"
#include "core/merge.hpp"
#include "core/objects.hpp"
#include "vidette/gst.h"

namespace vidette {
namespace {

void mergeRecord(SceneRecord& record, SceneRecord other) {
  Scene& scene = record.scene;
  if (other.cut) {
    const Mapping back = Mapping::between(Rect::of(other.scene.size).box(), other.cut->box)
                             .then(Mapping::scaling(other.cut->frame, scene.size));
    mapScene(other.scene, back, scene.size);
    if (Object* object = findObject(scene, other.cut->objectId))
      merge(*object, std::move(other.scene));
    return;
  }
  if (!other.scene.durationNs) scene.inferred = scene.inferred || other.scene.inferred;
  if (!other.chainedStage.empty()) record.chainedStage = other.chainedStage;
  record.tracked = record.tracked || other.tracked;
  record.stored = record.stored || other.stored;
  bringInto(scene, other.scene);
  merge(scene, std::move(other.scene));
}

}  // namespace

void Branch::observe(GstEvent* event) {
  state_.observe(event);
  const GstEventType type = GST_EVENT_TYPE(event);
  if (type == GST_EVENT_EOS) ended_ = true;
  if (type == GST_EVENT_FLUSH_STOP || type == GST_EVENT_STREAM_START) {
    waiting_.clear();
    text_ = {};
    reached_ = INT64_MIN;
    ended_ = silent = false;
  }
  if (type == GST_EVENT_GAP) {
    const BufferRef span(gst_buffer_new());
    gst_event_parse_gap(event, &GST_BUFFER_PTS(span.get()), nullptr);
    reached_ = std::max(reached_, state_.streamTimeOf(span.get()).value_or(reached_));
  }
}

void Branch::take(GstBuffer* buffer) {
  if (state_.sound()) {
    for (Scene& window : windowsOf(buffer)) add({std::move(window)});
  } else if (isNamed(state_.caps(), "video/x-raw")) {
    add(std::move(state_.read(buffer).record()));
  } else {
    for (SceneRecord& record : text_.take(buffer)) {
      if (GST_BUFFER_PTS_IS_VALID(buffer) && !record.scene.ptsNs)
        record.scene.ptsNs = state_.streamTimeOf(buffer);
      add(std::move(record));
    }
  }
}

void Branch::add(SceneRecord record) {
  silent = false;
  const std::int64_t time = record.scene.ptsNs.value_or(0);
  if (!record.cut || record.cut->last) reached_ = time + record.scene.durationNs.value_or(0);
  waiting_.push_back(std::move(record));
}

void Branch::mergeInto(SceneRecord& record, std::int64_t slack) {
  const std::int64_t time = record.scene.ptsNs.value_or(0);
  record.offeredToModel = true;
  while (!waiting_.empty()) {
    Scene& first = waiting_.front().scene;
    const std::int64_t start = first.ptsNs.value_or(0);
    if (start > time + slack) return;
    // A window of sound goes onto every frame that it covers, and its events onto the first.
    if (first.durationNs && time < start + *first.durationNs) {
      mergeRecord(record, waiting_.front());
      return first.events.clear();
    }
    if (first.durationNs) {
      std::ranges::move(first.events, std::back_inserter(record.scene.events));
    } else if (start >= time - slack) {
      mergeRecord(record, std::move(waiting_.front()));
    }
    waiting_.pop_front();
  }
}

}  // namespace vidette
