#include "gst/elements/decode_skipper.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "gst/support/graph.hpp"
#include "gst/support/pads.hpp"

namespace vidette {
namespace {

/// The first two bytes of each NAL unit.
std::vector<std::array<std::uint8_t, 2>> headersIn(std::span<const std::uint8_t> bytes,
                                                   bool startCodes) {
  constexpr std::array<std::uint8_t, 3> kStartCode{0, 0, 1};
  std::vector<std::array<std::uint8_t, 2>> headers;
  while (bytes.size() > 4) {
    const std::size_t start =
        startCodes ? std::ranges::search(bytes, kStartCode).end() - bytes.begin() : 4;
    if (start + 2 > bytes.size()) break;
    headers.push_back({bytes[start], bytes[start + 1]});
    bytes = bytes.subspan(
        std::min(start + (startCodes ? 0 : GST_READ_UINT32_BE(bytes.data())), bytes.size()));
  }
  return headers;
}

bool hasLongLengths(const GstStructure* format, bool h265) {
  const GValue* value = gst_structure_get_value(format, "codec_data");
  std::uint8_t sizes = 0;
  if (value != nullptr) gst_buffer_extract(gst_value_get_buffer(value), h265 ? 21 : 4, &sizes, 1);
  return (sizes & 3) == 3;
}

}  // namespace

void DecodeSkipper::watch(GstElement* decoder) {
  addProbe(decoder, padOf(decoder, "sink").get(),
           GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
           [this](GstPadProbeInfo* info) {
             const std::scoped_lock lock(mutex_);
             if ((info->type & GST_PAD_PROBE_TYPE_BUFFER) != 0)
               return skips(gst_pad_probe_info_get_buffer(info)) ? GST_PAD_PROBE_DROP
                                                                 : GST_PAD_PROBE_OK;
             observe(gst_pad_probe_info_get_event(info));
             return GST_PAD_PROBE_OK;
           });
}

void DecodeSkipper::observe(GstEvent* event) {
  if (GST_EVENT_TYPE(event) == GST_EVENT_SEGMENT) {
    firstPts_.reset();
    skipped_.clear();
  }
  const GstCaps* caps = capsIn(event);
  if (caps == nullptr) return;
  const GstStructure* format = gst_caps_get_structure(caps, 0);
  h265_ = isNamed(caps, "video/x-h265");
  startCodes_ = orEmpty(gst_structure_get_string(format, "stream-format")) == "byte-stream";
  int frames = 0;
  int seconds = 1;
  gst_structure_get_fraction(format, "framerate", &frames, &seconds);
  const bool readable =
      (h265_ || isNamed(caps, "video/x-h264")) && (startCodes_ || hasLongLengths(format, h265_));
  frameNs_ = readable && frames > 0 ? 1e9 * seconds / frames : 0;
}

bool DecodeSkipper::skips(GstBuffer* unit) {
  const GstClockTime pts = GST_BUFFER_PTS(unit);
  if (frameNs_ == 0 || !GST_CLOCK_TIME_IS_VALID(pts)) return false;
  const GstClockTime first = firstPts_.emplace(firstPts_.value_or(pts));
  const bool disposable = isDisposable(unit);
  if (!disposable || pts < first ||
      std::llround(static_cast<double>(pts - first) / frameNs_) % interval_ == 0)
    return false;
  skipped_.insert(pts);
  return true;
}

bool DecodeSkipper::isDisposable(GstBuffer* unit) {
  GstMapInfo map;
  if (!gst_buffer_map(unit, &map, GST_MAP_READ)) return false;
  const auto headers = headersIn({map.data, map.size}, startCodes_);
  gst_buffer_unmap(unit, &map);
  bool disposable = !headers.empty();
  for (const auto [first, second] : headers) {
    if (!h265_) {
      disposable =
          disposable && (first & 0x60) == 0;  // nal_ref_idc, which parameter sets have too.
      continue;
    }
    // Slices of even types up to 14 serve no frame of their own layer, but may serve higher ones.
    constexpr int kLastDisposable = 14;
    constexpr int kFirstAside = 35;  // Delimiters and SEI.
    const int type = (first >> 1) & 0x3F;
    topLayer_ = std::max(topLayer_, second & 7);
    disposable = disposable && (type >= kFirstAside || (type <= kLastDisposable && type % 2 == 0 &&
                                                        (second & 7) == topLayer_));
  }
  return disposable;
}

unsigned DecodeSkipper::takeSkippedBefore(GstClockTime pts) {
  const std::scoped_lock lock(mutex_);
  const auto end = skipped_.lower_bound(pts);
  const auto count = static_cast<unsigned>(std::distance(skipped_.begin(), end));
  skipped_.erase(skipped_.begin(), end);
  return count;
}

}  // namespace vidette
