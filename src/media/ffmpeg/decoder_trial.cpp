#include "media/ffmpeg/decoder_trial.hpp"

extern "C" {
#include <libavutil/pixdesc.h>
}

#include <algorithm>
#include <chrono>

#include "media/ffmpeg/hardware.hpp"

namespace vidette::libav {
namespace {

/// AV1's usual decoder has no hardware, so each of the codec's is looked at.
HardwareDecoder hardwareFor(const AVCodecParameters& parameters, const std::string& kind) {
  const AVHWDeviceType type = av_hwdevice_find_type_by_name(kind.c_str());
  void* place = nullptr;
  while (const AVCodec* codec = av_codec_iterate(&place)) {
    if (codec->id != parameters.codec_id || av_codec_is_decoder(codec) == 0 ||
        (codec->capabilities & AV_CODEC_CAP_HARDWARE) != 0)
      continue;
    for (int i = 0; const AVCodecHWConfig* config = avcodec_get_hw_config(codec, i); ++i) {
      if (config->device_type != type) continue;
      AVBufferRef* device = deviceOfKind(kind);
      if (device == nullptr) fail("there is no ", kind, " device to decode on");
      return {kind, codec, device, true};
    }
  }
  fail("FFmpeg cannot decode its ", codecNameOf(parameters), " video with ", kind);
}

using Duration = std::chrono::steady_clock::duration;
constexpr Duration kNoLimit = std::chrono::hours(1);

struct TrialDecoding {
  Frame frame{};  ///< The last one.
  Duration time = kNoLimit;
};

/// The best of a few runs, of which the first sets the decoder up.
TrialDecoding decodeKeyframe(const AVCodecParameters& parameters, const AVPacket& keyframe,
                             const HardwareDecoder* hardware, int runs) {
  TrackDecoder decoder(parameters, kNanoseconds, 1, false);
  if (hardware != nullptr) decoder.use(*hardware);
  TrialDecoding best;
  for (int run = 0; run < runs; ++run) {
    const auto start = std::chrono::steady_clock::now();
    best.frame = decoder.decodeAlone(keyframe);
    best.time = std::min(best.time, std::chrono::steady_clock::now() - start);
  }
  return best;
}

/// Stops early once it has taken longer than `limit`.
TrialDecoding decodeSample(TrackDecoder& decoder, const std::vector<Packet>& sample,
                           Duration limit) {
  decoder.decodeAlone(*sample.front());  // Sets it up.
  const auto start = std::chrono::steady_clock::now();
  TrialDecoding trial{.time{}};
  for (std::size_t i = 0; i <= sample.size() && trial.time < limit; ++i) {
    decoder.send(i < sample.size() ? sample[i].get() : nullptr);
    while (Frame frame = decoder.receive()) trial.frame = std::move(frame);
    trial.time = std::chrono::steady_clock::now() - start;
  }
  return trial;
}

/// In any layouts. Older codecs leave their rounding to the decoder.
bool showTheSame(const AVFrame& a, const AVFrame& b) {
  const auto& first = *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(a.format));
  const auto& second = *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(b.format));
  const auto formOf = [](const AVFrame& frame, const AVPixFmtDescriptor& format) {
    return std::array<int, 6>{frame.width,          frame.height,         format.nb_components,
                              format.log2_chroma_w, format.log2_chroma_h, format.comp[0].depth};
  };
  if (formOf(a, first) != formOf(b, second)) return false;
  const int tolerance = 2 << std::max(first.comp[0].depth - 8, 0);
  for (int component = 0; component < std::min<int>(first.nb_components, 3); ++component) {
    const int width = AV_CEIL_RSHIFT(a.width, component > 0 ? first.log2_chroma_w : 0);
    const int height = AV_CEIL_RSHIFT(a.height, component > 0 ? first.log2_chroma_h : 0);
    const auto rowIn = [&](const AVFrame& frame, const AVPixFmtDescriptor& format, int y) {
      std::vector<std::uint16_t> row(width);
      av_read_image_line(row.data(), const_cast<const std::uint8_t**>(frame.data), frame.linesize,
                         &format, 0, y, component, width, 0);
      return row;
    };
    const auto isNear = [&](int own, int other) { return std::abs(own - other) <= tolerance; };
    for (int y = 0; y < height; ++y) {
      if (!std::ranges::equal(rowIn(a, first, y), rowIn(b, second, y), isNear)) return false;
    }
  }
  return true;
}

TrialDecoding checkedAgainst(const TrialDecoding& software, const AVCodecParameters& parameters,
                             const AVPacket& keyframe, const HardwareDecoder& hardware, int runs) {
  TrialDecoding trial = decodeKeyframe(parameters, keyframe, &hardware, runs);
  if (!trial.frame)
    fail(hardware.kind, " cannot decode its ", codecNameOf(parameters), " video here");
  if (!showTheSame(*software.frame, *trial.frame))
    fail(hardware.kind, " decodes it differently from the software decoder");
  return trial;
}

HardwareDecoder namedHardware(const AVCodecParameters& parameters, const AVPacket& first,
                              const std::string& kind) {
  HardwareDecoder hardware = hardwareFor(parameters, kind);
  const TrialDecoding software = decodeKeyframe(parameters, first, nullptr, 1);
  if (software.frame) checkedAgainst(software, parameters, first, hardware, 1);
  return hardware;
}

/// A keyframe flatters hardware: the frames between cost software far less, and run on many
/// threads.
void raceOnSample(const AVCodecParameters& parameters, const std::vector<Packet>& sample,
                  unsigned threads, const HardwareDecoder& hardware) {
  TrackDecoder decoder(parameters, kNanoseconds, threads, false);
  decodeSample(decoder, sample, kNoLimit);  // Its threads and its pool of frames start cold.
  decoder.flush();
  const TrialDecoding software = decodeSample(decoder, sample, kNoLimit);
  decoder.use(hardware);
  const TrialDecoding trial = decodeSample(decoder, sample, software.time);
  if (trial.time >= software.time) fail(hardware.kind, " is no faster than software");
  if (!trial.frame || !software.frame || !showTheSame(*software.frame, *trial.frame))
    fail(hardware.kind, " decodes it differently from the software decoder");
}

std::optional<HardwareDecoder> fasterHardware(const AVCodecParameters& parameters,
                                              const AVPacket& first, unsigned threads,
                                              const ReadSample& readSample, const Notify& log) {
  // Below this, handing frames to and fro costs what decoding does.
  constexpr int kLeastPixels = 1280 * 720;
  constexpr int kRuns = 3;
  // FFmpeg does some others in compute shaders, which can crash a driver.
  constexpr std::array kCodecs{AV_CODEC_ID_H264, AV_CODEC_ID_HEVC, AV_CODEC_ID_VP9,
                               AV_CODEC_ID_AV1};
  if ((first.flags & AV_PKT_FLAG_KEY) == 0 || std::ranges::count(kCodecs, parameters.codec_id) == 0)
    return std::nullopt;
  const Frame picture = decodeKeyframe(parameters, first, nullptr, 1).frame;
  if (!picture || picture->width * picture->height < kLeastPixels) return std::nullopt;

  static std::mutex mutex;
  static std::map<std::array<int, 6>, std::optional<HardwareDecoder>> verdicts;
  const std::scoped_lock lock(mutex);
  const auto [entry, isNew] =
      verdicts.try_emplace({parameters.codec_id, parameters.profile, picture->format,
                            picture->width, picture->height, readSample ? 1 : 0});
  if (!isNew) return entry->second;
  const TrialDecoding software = decodeKeyframe(parameters, first, nullptr, kRuns);
  for (const char* kind : kAutoHardwareKinds) {
    try {
      HardwareDecoder hardware = hardwareFor(parameters, kind);
      if (checkedAgainst(software, parameters, first, hardware, kRuns).time >= software.time)
        fail(kind, " is no faster than software");
      if (const auto sample = readSample ? readSample() : std::vector<Packet>(); !sample.empty())
        raceOnSample(parameters, sample, threads, hardware);
      hardware.required = false;
      return entry->second = hardware;
    } catch (const Error& error) {
      log(concat("skipped a decoder: ", error.what()));
    }
  }
  return std::nullopt;
}

}  // namespace

void tryHardware(TrackDecoder& decoder, const AVCodecParameters& parameters,
                 const MediaRequest& request, const ReadSample& readSample) {
  if (request.decoder == "software") return;
  decoder.chooseHardwareBy([&parameters, readSample, kind = request.decoder,
                            threads = request.threads, log = request.log](const AVPacket& first) {
    auto chosen = kind == "auto" ? fasterHardware(parameters, first, threads, readSample, log)
                                 : namedHardware(parameters, first, kind);
    log("decoding with " + (chosen ? chosen->kind : "software"));
    return chosen;
  });
}

}  // namespace vidette::libav
