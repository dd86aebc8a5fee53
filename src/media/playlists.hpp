#pragma once

#include <string_view>

namespace vidette {

/// Whether the name says that the file lists others. No other input may open what it names.
inline bool isPlaylist(std::string_view path) {
  return path.ends_with(".m3u8") || path.ends_with(".mpd") || path.ends_with(".ffconcat");
}

}  // namespace vidette
