#include "gst/meta/annotations.hpp"

#include <atomic>
#include <utility>

#include "core/objects.hpp"
#include "gst/meta/mirror.hpp"
#include "util/text.hpp"
#include "vidette/gst.h"

namespace vidette {
namespace {

std::size_t boxCount(GstAnalyticsRelationMeta* meta) {
  return entriesOf(meta, gst_analytics_od_mtd_get_mtd_type()).size();
}

}  // namespace

Annotations::Annotations(GstBuffer* buffer, Scene blank) {
  const std::shared_ptr<const SceneRecord> stored = sceneRecordOf(buffer);
  if (stored) {
    record_ = *stored;
  } else {
    record_.scene = std::move(blank);
  }
  numberNewObjects(record_.scene);
  if (GstAnalyticsRelationMeta* meta = gst_buffer_get_analytics_relation_meta(buffer)) {
    foreign_ = takeInForeignEntries(meta, record_);
  }
}

void Annotations::write(BufferRef& buffer) && {
  GstAnalyticsRelationMeta* read = gst_buffer_get_analytics_relation_meta(buffer.get());
  BufferRef original;  // Keeps `read` alive.
  if (!gst_buffer_is_writable(buffer.get())) {
    original = std::exchange(buffer, BufferRef(gst_buffer_copy(buffer.get())));
  }
  write(buffer.get(), read);
}

void Annotations::write(GstBuffer* buffer, GstAnalyticsRelationMeta* read) {
  static std::atomic<std::uint64_t> mirrors = 0;
  record_.mirror = ++mirrors;
  numberNewObjects(record_.scene);
  // Entries cannot be removed, so the whole meta is replaced.
  GstAnalyticsRelationMeta* old = gst_buffer_get_analytics_relation_meta(buffer);
  publishMirror(buffer, record_, read, foreign_);
  if (old != nullptr) gst_buffer_remove_meta(buffer, reinterpret_cast<GstMeta*>(old));
  setSceneRecord(buffer, std::move(record_));
}

void restoreMirror(GstBuffer* original, GstBuffer* copy) {
  GstAnalyticsRelationMeta* before = gst_buffer_get_analytics_relation_meta(original);
  GstAnalyticsRelationMeta* after = gst_buffer_get_analytics_relation_meta(copy);
  if (before != nullptr && after != nullptr && boxCount(after) < boxCount(before)) {
    Annotations(original).write(copy, before);
  }
}

std::optional<Scene> sceneOf(GstBuffer* buffer) {
  if (!sceneRecordOf(buffer)) return std::nullopt;
  return std::move(Annotations(buffer).scene());
}

}  // namespace vidette

char* vidette_buffer_get_record(GstBuffer* buffer) {
  try {
    std::vector<std::string> lines;
    if (const auto scene = vidette::sceneOf(buffer)) lines.push_back(vidette::toJson(*scene));
    for (const vidette::Scene& window : vidette::windowsOf(buffer))
      lines.push_back(vidette::toJson(window));
    return lines.empty() ? nullptr : g_strdup(vidette::join(lines, "\n").c_str());
  } catch (const std::exception&) {
    return nullptr;
  }
}
