#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
}

#include <array>

#include "util/fail.hpp"
#include "util/owned.hpp"

namespace vidette::libav {

/// FFmpeg's functions for freeing take the pointer's address.
template <typename T, void (*Free)(T**)>
void freeThrough(T* object) {
  Free(&object);
}

inline constexpr AVRational kNanoseconds{1, 1'000'000'000};
inline constexpr AVRational kMilliseconds{1, 1000};

using Frame = Owned<AVFrame, freeThrough<AVFrame, av_frame_free>>;
using Packet = Owned<AVPacket, freeThrough<AVPacket, av_packet_free>>;

inline int check(int status, const char* what) {
  std::array<char, AV_ERROR_MAX_STRING_SIZE> reason{};
  if (status < 0) fail(what, ": ", av_make_error_string(reason.data(), reason.size(), status));
  return status;
}

struct Options {
  Options(std::initializer_list<std::pair<const char*, std::string>> values) {
    for (const auto& [key, value] : values) set(key, value);
  }
  ~Options() { av_dict_free(&entries); }
  Options(const Options&) = delete;
  Options& operator=(const Options&) = delete;

  void set(const char* key, const std::string& value) {
    av_dict_set(&entries, key, value.c_str(), 0);
  }

  AVDictionary* entries = nullptr;
};

}  // namespace vidette::libav
