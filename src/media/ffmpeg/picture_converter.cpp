#include "media/ffmpeg/picture_converter.hpp"

extern "C" {
#include <libavutil/pixdesc.h>
}

#include <algorithm>

namespace vidette::libav {
namespace {

/// Null for one that must be converted.
const char* layoutOf(int format) {
  using Entry = std::pair<AVPixelFormat, const char*>;
  constexpr auto kLayouts = std::to_array<Entry>({{AV_PIX_FMT_YUV420P, "I420"},
                                                  {AV_PIX_FMT_YUVJ420P, "I420"},
                                                  {AV_PIX_FMT_YUV422P, "Y42B"},
                                                  {AV_PIX_FMT_YUVJ422P, "Y42B"},
                                                  {AV_PIX_FMT_YUV444P, "Y444"},
                                                  {AV_PIX_FMT_YUVJ444P, "Y444"},
                                                  {AV_PIX_FMT_NV12, "NV12"},
                                                  {AV_PIX_FMT_YUYV422, "YUY2"},
                                                  {AV_PIX_FMT_UYVY422, "UYVY"},
                                                  {AV_PIX_FMT_GRAY8, "GRAY8"},
                                                  {AV_PIX_FMT_RGB24, "RGB"},
                                                  {AV_PIX_FMT_BGR24, "BGR"},
                                                  {AV_PIX_FMT_RGB0, "RGBx"},
                                                  {AV_PIX_FMT_BGR0, "BGRx"},
                                                  {AV_PIX_FMT_RGBA, "RGBA"},
                                                  {AV_PIX_FMT_BGRA, "BGRA"},
                                                  {AV_PIX_FMT_GBRP, "GBR"}});
  const auto* found = std::ranges::find(kLayouts, format, &Entry::first);
  return found != kLayouts.end() ? found->second : nullptr;
}

const AVPixFmtDescriptor& descriptorOf(const AVFrame& frame) {
  return *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
}

bool hasChroma(const AVPixFmtDescriptor& format) {
  return format.nb_components >= 3 && (format.flags & AV_PIX_FMT_FLAG_RGB) == 0 &&
         !std::string_view(format.name).starts_with("xyz");  // FFmpeg 6.1 has no flag for it.
}

bool isGray(const AVPixFmtDescriptor& format) {
  return format.nb_components <= 2 && (format.flags & AV_PIX_FMT_FLAG_PAL) == 0;
}

bool hasFullRange(const AVFrame& frame) {
  const AVPixFmtDescriptor& format = descriptorOf(frame);
  if (isGray(format)) return frame.color_range != AVCOL_RANGE_MPEG;
  return !hasChroma(format) || frame.color_range == AVCOL_RANGE_JPEG ||
         std::string_view(format.name).starts_with("yuvj");
}

}  // namespace

Frame PictureConverter::converted(const AVFrame& frame, AVPixelFormat format) {
  Frame result = makeFrame(format, frame.width, frame.height);
  av_frame_copy_props(result.get(), &frame);
  scaler_.reset(sws_getCachedContext(
      scaler_.release(), frame.width, frame.height, static_cast<AVPixelFormat>(frame.format),
      frame.width, frame.height, format, SWS_BILINEAR, nullptr, nullptr, nullptr));
  if (!scaler_) fail("its pixels (", descriptorOf(frame).name, ") cannot be converted");
  // Only HDR becomes RGB here, and that is BT.2020 unless it says otherwise.
  const int* matrix = sws_getCoefficients(
      frame.colorspace == AVCOL_SPC_UNSPECIFIED ? AVCOL_SPC_BT2020_NCL : frame.colorspace);
  const bool full = hasFullRange(frame);
  constexpr int kUnchanged = 1 << 16;
  sws_setColorspaceDetails(scaler_.get(), matrix, full ? 1 : 0, matrix, full ? 1 : 0, 0, kUnchanged,
                           kUnchanged);
  check(sws_scale(scaler_.get(), frame.data, frame.linesize, 0, frame.height, result->data,
                  result->linesize),
        "its pixels cannot be converted");
  result->color_range = full ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
  return result;
}

Frame PictureConverter::inUsualLayout(Frame frame, const Notify& notify) {
  const AVPixFmtDescriptor& format = descriptorOf(*frame);
  if (ToneMap::isNeededFor(*frame)) {
    if (!toneMap_ || toneMap_->transfer() != frame->color_trc) toneMap_.emplace(frame->color_trc);
    return toneMap_->apply(*converted(*frame, AV_PIX_FMT_RGB48));
  }
  if (layoutOf(frame->format) != nullptr && frame->linesize[0] > 0) return frame;
  if (isGray(format) && format.comp[0].depth >= 14)
    return stretch_.apply(*converted(*frame, AV_PIX_FMT_GRAY16), notify);
  if (!hasChroma(format))
    return converted(*frame, isGray(format) ? AV_PIX_FMT_GRAY8 : AV_PIX_FMT_RGB24);
  if (format.log2_chroma_w == 0) return converted(*frame, AV_PIX_FMT_YUV444P);
  return converted(*frame, format.log2_chroma_h == 0 ? AV_PIX_FMT_YUV422P : AV_PIX_FMT_YUV420P);
}

DecodedPicture PictureConverter::convert(Decoded decoded, const Notify& notify) {
  const AVFrame& given = *decoded.frame;
  DecodedPicture picture{.size = {given.width, given.height},
                         .orientation = decoded.orientation,
                         .timeNs = given.pts,
                         .durationNs = given.duration,
                         .undecodedBefore = decoded.undecodedBefore,
                         .afterStill = decoded.afterStill};
  if (const AVRational aspect = given.sample_aspect_ratio; aspect.num > 0 && aspect.den > 0)
    picture.pixelAspect = {aspect.num, aspect.den};

  const std::shared_ptr<AVFrame> frame = inUsualLayout(std::move(decoded.frame), notify);
  const AVPixFmtDescriptor& format = descriptorOf(*frame);
  picture.owner = frame;
  picture.layout = layoutOf(frame->format);
  picture.matrix = hasChroma(format) ? frame->colorspace : AVCOL_SPC_UNSPECIFIED;
  picture.primaries = frame->color_primaries;
  picture.transfer = frame->color_trc;
  picture.fullRange = hasFullRange(*frame);
  const AVChromaLocation site = frame->chroma_location;
  picture.chromaAtLeft = site == AVCHROMA_LOC_LEFT || site == AVCHROMA_LOC_TOPLEFT;
  picture.chromaAtTop = site == AVCHROMA_LOC_TOP || site == AVCHROMA_LOC_TOPLEFT;
  for (int i = 0; i < av_pix_fmt_count_planes(static_cast<AVPixelFormat>(frame->format)); ++i) {
    const std::ptrdiff_t rows = AV_CEIL_RSHIFT(frame->height, i > 0 ? format.log2_chroma_h : 0);
    // After a crop, the last row's padding may lie outside the allocation.
    const AVBufferRef& whole = *av_frame_get_plane_buffer(frame.get(), i);
    const std::ptrdiff_t size =
        std::min(rows * frame->linesize[i], whole.data + whole.size - frame->data[i]);
    picture.planes.push_back(
        {{frame->data[i], static_cast<std::size_t>(size)}, frame->linesize[i]});
  }
  return picture;
}

}  // namespace vidette::libav
