#include "gst/support/media_samples.hpp"

#include <gst/audio/audio.h>
#include <gst/video/video.h>

#include <algorithm>
#include <bit>

#include "gst/support/pads.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

GstVideoColorimetry colorimetryOf(const DecodedPicture& picture, const GstVideoInfo& info) {
  GstVideoColorimetry color = info.colorimetry;  // What GStreamer assumes at this size.
  color.range = picture.fullRange ? GST_VIDEO_COLOR_RANGE_0_255 : GST_VIDEO_COLOR_RANGE_16_235;
  if (GST_VIDEO_INFO_IS_RGB(&info)) return color;
  const auto keepIfKnown = [](auto& member, auto stated) {
    if (stated != 0) member = stated;
  };
  const GstVideoColorMatrix matrix = gst_video_color_matrix_from_iso(picture.matrix);
  if (matrix != GST_VIDEO_COLOR_MATRIX_RGB) keepIfKnown(color.matrix, matrix);
  keepIfKnown(color.primaries, gst_video_color_primaries_from_iso(picture.primaries));
  keepIfKnown(color.transfer, gst_video_transfer_function_from_iso(picture.transfer));
  return color;
}

GstVideoInfo infoOf(const DecodedPicture& picture) {
  GstVideoInfo info;
  gst_video_info_set_format(&info, gst_video_format_from_string(picture.layout), picture.size.width,
                            picture.size.height);
  info.colorimetry = colorimetryOf(picture, info);
  if (GST_VIDEO_INFO_IS_YUV(&info)) {
    const int site = (picture.chromaAtLeft ? GST_VIDEO_CHROMA_SITE_H_COSITED : 0) |
                     (picture.chromaAtTop ? GST_VIDEO_CHROMA_SITE_V_COSITED : 0);
    info.chroma_site = site != 0 ? GstVideoChromaSite(site) : GST_VIDEO_CHROMA_SITE_NONE;
  }
  info.par_n = picture.pixelAspect.numerator;
  info.par_d = picture.pixelAspect.denominator;
  info.fps_n = picture.frameRate.numerator;
  info.fps_d = picture.frameRate.denominator;
  return info;
}

template <typename Value, std::size_t Count>
std::optional<Value> lookUp(const std::array<std::pair<std::string_view, Value>, Count>& table,
                            std::string_view name) {
  const auto* found = std::ranges::find(table, name, &std::pair<std::string_view, Value>::first);
  return found != table.end() ? std::optional(found->second) : std::nullopt;
}

CapsRef rawCapsOf(const SoundFormat& format, GstAudioFormat samples) {
  CapsRef caps(gst_caps_new_simple("audio/x-raw", "format", G_TYPE_STRING,
                                   gst_audio_format_to_string(samples), "layout", G_TYPE_STRING,
                                   "interleaved", nullptr));
  if (format.channels <= 2) return caps;
  // GStreamer counts a second LFE before the side speakers, and differs further above them.
  constexpr std::uint64_t kCommon = 0x1FF;
  constexpr std::uint64_t kSides = 0x600;
  const std::uint64_t mask = (format.speakers & kCommon) | (format.speakers & kSides) << 1;
  const guint64 known = std::popcount(mask) == format.channels
                            ? mask
                            : gst_audio_channel_get_fallback_mask(format.channels);
  gst_caps_set_simple(caps.get(), "channel-mask", GST_TYPE_BITMASK, known, nullptr);
  return caps;
}

CapsRef storedCapsOf(const SoundFormat& format) {
  constexpr auto kCodecs = std::to_array<std::pair<std::string_view, const char*>>(
      {{"aac", "audio/mpeg, mpegversion=4, framed=true, stream-format=adts"},
       {"mp2", "audio/mpeg, mpegversion=1, layer=2, parsed=true"},
       {"mp3", "audio/mpeg, mpegversion=1, layer=3, parsed=true"},
       {"ac3", "audio/x-ac3, framed=true, alignment=frame"},
       {"eac3", "audio/x-eac3, framed=true, alignment=frame"},
       {"opus", "audio/x-opus, channel-mapping-family=0"},
       {"pcm_mulaw", "audio/x-mulaw"},
       {"pcm_alaw", "audio/x-alaw"}});
  const std::optional<const char*> description = lookUp(kCodecs, format.coding);
  if (!description || format.rate <= 0 || (format.coding == "opus" && format.channels > 2))
    return nullptr;
  CapsRef caps = parseCaps(*description);
  if (format.coding == "aac" && !format.header.empty()) {
    const BufferRef header(gst_buffer_new_memdup(format.header.data(), format.header.size()));
    gst_caps_set_simple(caps.get(), "stream-format", G_TYPE_STRING, "raw", "codec_data",
                        GST_TYPE_BUFFER, header.get(), nullptr);
  }
  return caps;
}

}  // namespace

TrackSample sampleOf(const DecodedPicture& picture, std::uint64_t firstNumber) {
  const GstVideoInfo info = infoOf(picture);
  BufferRef buffer(gst_buffer_new());
  std::array<gsize, GST_VIDEO_MAX_PLANES> offsets{};
  std::array<gint, GST_VIDEO_MAX_PLANES> strides{};
  for (std::size_t i = 0; i < picture.planes.size(); ++i) {
    const auto& [bytes, stride] = picture.planes[i];
    offsets.at(i) = gst_buffer_get_size(buffer.get());
    strides.at(i) = stride;
    gst_buffer_append_memory(
        buffer.get(), gst_memory_new_wrapped(
                          GST_MEMORY_FLAG_READONLY, const_cast<std::uint8_t*>(bytes.data()),
                          bytes.size(), 0, bytes.size(), new std::shared_ptr(picture.owner),
                          [](void* held) { delete static_cast<std::shared_ptr<void>*>(held); }));
  }
  gst_buffer_add_video_meta_full(buffer.get(), GST_VIDEO_FRAME_FLAG_NONE, info.finfo->format,
                                 info.width, info.height, picture.planes.size(), offsets.data(),
                                 strides.data());
  buffer->pts = picture.timeNs;
  if (picture.durationNs > 0) buffer->duration = picture.durationNs;
  if (picture.afterStill) GST_BUFFER_FLAG_SET(buffer.get(), kAfterStillFlag);
  buffer->offset = firstNumber;
  buffer->offset_end = firstNumber + picture.undecodedBefore + 1;
  return {std::move(buffer), CapsRef(gst_video_info_to_caps(&info)), picture.orientation};
}

TrackSample sampleOf(const SoundPiece& piece) {
  CapsRef caps = capsOf(piece.format);
  if (!caps) fail("its samples (", piece.format.coding, ") are of a rare kind");
  BufferRef buffer(gst_buffer_new_memdup(piece.bytes.data(), piece.bytes.size()));
  buffer->pts = piece.timeNs;
  buffer->duration = piece.durationNs;
  return {std::move(buffer), std::move(caps)};
}

CapsRef capsOf(const SoundFormat& format) {
  constexpr auto kSamples =
      std::to_array<std::pair<std::string_view, GstAudioFormat>>({{"u8", GST_AUDIO_FORMAT_U8},
                                                                  {"s16", GST_AUDIO_FORMAT_S16},
                                                                  {"s32", GST_AUDIO_FORMAT_S32},
                                                                  {"flt", GST_AUDIO_FORMAT_F32},
                                                                  {"dbl", GST_AUDIO_FORMAT_F64}});
  const std::optional<GstAudioFormat> samples = lookUp(kSamples, format.coding);
  CapsRef caps = samples ? rawCapsOf(format, *samples) : storedCapsOf(format);
  if (caps)
    gst_caps_set_simple(caps.get(), "rate", G_TYPE_INT, format.rate, "channels", G_TYPE_INT,
                        format.channels, nullptr);
  return caps;
}

void packTightly(BufferRef& picture, GstCaps* caps) {
  GstVideoInfo info;
  gst_video_info_from_caps(&info, caps);
  BufferRef tight(gst_buffer_new_allocate(nullptr, info.size, nullptr));
  gst_buffer_copy_into(tight.get(), picture.get(), GST_BUFFER_COPY_METADATA, 0, -1);
  if (GstVideoMeta* copied = gst_buffer_get_video_meta(tight.get()))
    gst_buffer_remove_meta(tight.get(), &copied->meta);
  GstVideoFrame from;
  GstVideoFrame to;
  using Mapped = Owned<GstVideoFrame, gst_video_frame_unmap>;
  const auto map = [&](GstVideoFrame& frame, GstBuffer* buffer, GstMapFlags access) {
    if (!gst_video_frame_map(&frame, &info, buffer, access)) fail("cannot map a frame");
    return Mapped(&frame);
  };
  gst_video_frame_copy(map(to, tight.get(), GST_MAP_WRITE).get(),
                       map(from, picture.get(), GST_MAP_READ).get());
  picture = std::move(tight);
}

}  // namespace vidette
