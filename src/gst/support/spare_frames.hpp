#pragma once

#include <gst/gst.h>

#include <algorithm>
#include <vector>

#include "gst/support/handles.hpp"

namespace vidette {

/// Memory to draw in, for frames that a decoder still refers to. Mapping those to write would
/// allocate a copy each time.
class SpareFrames {
 public:
  /// For a writable buffer. Does nothing if its pixels are its own, or are not plain memory.
  void makePixelsOwn(GstBuffer* buffer) {
    if (gst_buffer_n_memory(buffer) == 0) return;
    GstMemory* first = gst_buffer_peek_memory(buffer, 0);
    const bool writable =
        gst_buffer_is_all_memory_writable(buffer) && !GST_MEMORY_IS_READONLY(first);
    if (writable || !gst_memory_is_type(first, GST_ALLOCATOR_SYSMEM)) return;
    const gsize size = gst_buffer_get_size(buffer);
    std::erase_if(spares_, [&](const Memory& spare) { return spare->size != size; });
    auto spare = std::ranges::find_if(
        spares_, [](const Memory& own) { return GST_MINI_OBJECT_REFCOUNT_VALUE(own.get()) == 1; });
    constexpr std::size_t kMaxSpares = 16;
    if (spare == spares_.end() && spares_.size() == kMaxSpares) return;
    if (spare == spares_.end())
      spare = spares_.emplace(spare, gst_allocator_alloc(nullptr, size, nullptr));
    GstMapInfo map;
    if (!gst_memory_map(spare->get(), &map, GST_MAP_WRITE)) return;
    gst_buffer_extract(buffer, 0, map.data, size);
    gst_memory_unmap(spare->get(), &map);
    gst_buffer_replace_all_memory(buffer, gst_memory_ref(spare->get()));
  }

 private:
  using Memory = MiniObjectRef<GstMemory>;

  std::vector<Memory> spares_;
};

}  // namespace vidette
