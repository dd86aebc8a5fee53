#pragma once

extern "C" {
#include <libavutil/hwcontext.h>
}

#include <map>
#include <mutex>

#include "media/ffmpeg/handles.hpp"

namespace vidette::libav {

/// The first device of a kind, such as "vaapi", which all streams share. Null if none opens.
inline AVBufferRef* deviceOfKind(const std::string& kind) {
  static std::mutex mutex;
  static auto& devices = *new std::map<std::string, AVBufferRef*>;  // Drivers dislike exit.
  const std::scoped_lock lock(mutex);
  const auto [entry, isNew] = devices.try_emplace(kind, nullptr);
  const AVHWDeviceType type = av_hwdevice_find_type_by_name(kind.c_str());
  if (isNew && type != AV_HWDEVICE_TYPE_NONE)
    av_hwdevice_ctx_create(&entry->second, type, nullptr, nullptr, 0);
  return entry->second;
}

}  // namespace vidette::libav
