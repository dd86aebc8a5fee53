#include "tools/video_trials.hpp"

#include <algorithm>
#include <cstring>

#include "gst/elements/elements.hpp"
#include "gst/encoding/encoders.hpp"
#include "gst/support/gpu_access.hpp"
#include "gst/support/graph.hpp"
#include "gst/support/pads.hpp"
#include "media/parts.hpp"
#include "util/fail.hpp"
#include "util/installation.hpp"
#include "util/partial_file.hpp"
#include "util/text.hpp"
#include "util/wall_time.hpp"

namespace vidette {
namespace {

constexpr Size kTrialFrame{1920, 1080};
constexpr int kTrialFrames = 30;
constexpr const char* kTrialCaps =
    "video/x-raw,format=NV12,width=1920,height=1080,framerate=30/1,colorimetry=bt709";

using Elements = std::vector<GstElement*>;
using Frames = std::vector<BufferRef>;

void playOrFail(GstElement* pipeline) {
  if (const std::string error = playToEnd(pipeline, 60 * GST_SECOND); !error.empty()) fail(error);
}

/// Colour bars that move.
Frames trialFrames() {
  const ElementRef pipeline = hold(gst_pipeline_new(nullptr));
  GstElement* bin = pipeline.get();
  GstElement* sink = addUnsyncedSink(bin);
  link({addElement(bin, "videotestsrc",
                   {{"num-buffers", concat(kTrialFrames)},
                    {"pattern", "smpte75"},
                    {"horizontal-speed", "6"}}),
        addElement(bin, "capsfilter", {{"caps", kTrialCaps}}), sink});
  Frames frames;
  onBuffers(sink, padOf(sink, "sink").get(),
            [&](GstBuffer* frame) { frames.emplace_back(gst_buffer_copy_deep(frame)); });
  playOrFail(bin);
  return frames;
}

/// Plays the frames through elements that are in the pipeline.
void playThrough(GstElement* pipeline, const Frames& frames, Elements chain) {
  GstElement* source = addElement(pipeline, "appsrc", {{"caps", kTrialCaps}, {"format", "time"}});
  chain.insert(chain.begin(), source);
  link(chain);
  gst_element_set_state(pipeline, GST_STATE_PAUSED);
  GstFlowReturn flow{};
  for (const BufferRef& frame : frames)
    g_signal_emit_by_name(source, "push-buffer", frame.get(), &flow);
  g_signal_emit_by_name(source, "end-of-stream", &flow);
  playOrFail(pipeline);
}

struct StepOutcome {
  std::vector<float> values{};
  double perSecond = 0;
};

/// The time is the median of those from the step's input until its result is on the host.
StepOutcome runStep(const Frames& frames, bool drawing, bool onGpu) {
  const ElementRef pipeline = hold(gst_pipeline_new(nullptr));
  GstElement* bin = pipeline.get();
  Elements chain;
  if (onGpu)
    chain = {addElement(bin, "glupload"), addElement(bin, "capsfilter", {{"caps", kGlCaps}})};
  if (drawing) chain.push_back(addElement(bin, zonesType(), {{"lines", "gate=10%,10%,90%,80%"}}));
  GstElement* step = chain.emplace_back(
      drawing ? addElement(bin, overlayType(), {{"hide-area", "0,0,40%,10%,20%,90%"}})
              : addElement(bin, preprocessType(),
                           {{"tensor-width", "640"},
                            {"tensor-height", "640"},
                            {"model-info", R"({"input":{"normalization":"0..255"}})"}}));
  if (onGpu && drawing) chain.push_back(addElement(bin, "gldownload"));
  GstElement* sink = chain.emplace_back(addUnsyncedSink(bin));
  std::int64_t startNs = 0;
  std::vector<std::int64_t> timesNs;
  std::string last;
  onBuffers(step, padOf(step, "sink").get(),
            [&](GstBuffer* /*frame*/) { startNs = steadyNowNs(); });
  onBuffers(sink, padOf(sink, "sink").get(), [&](GstBuffer* result) {
    last.resize(gst_buffer_get_size(result));
    gst_buffer_extract(result, 0, last.data(), last.size());
    timesNs.push_back(steadyNowNs() - startNs);
  });
  playThrough(bin, frames, chain);
  if (timesNs.empty()) fail("no frame came out");
  std::ranges::sort(timesNs);
  StepOutcome outcome{.perSecond = 1e9 / static_cast<double>(timesNs[timesNs.size() / 2])};
  if (drawing) {
    for (const char level : last) outcome.values.push_back(static_cast<std::uint8_t>(level));
  } else {
    outcome.values.resize(last.size() / sizeof(float));
    std::memcpy(outcome.values.data(), last.data(), last.size());
  }
  return outcome;
}

/// Gives the frames a second.
double encodeTrial(const Frames& frames, const char* encoder, const std::string& path) {
  const ElementRef pipeline = hold(gst_pipeline_new(nullptr));
  GstElement* bin = pipeline.get();
  const std::int64_t startNs = steadyNowNs();
  playThrough(bin, frames,
              {addEncoder(bin, encoder, {.bitrate = 0}, kTrialFrame),
               addElement(bin, "capsfilter", {{"caps", encodedCapsOf(encoder)}}),
               addElement(bin, "h264parse"), addElement(bin, "matroskamux"),
               addElement(bin, "filesink", {{"location", path}})});
  return 1e9 * kTrialFrames / static_cast<double>(steadyNowNs() - startNs);
}

/// The values are the middle row of each frame's luma.
StepOutcome decodeTrial(const std::string& path, const std::string& decoder) {
  const Notify quiet = [](const std::string& /*note*/) {};
  const auto pictures = requireMediaPart()
                            .open({.path = path,
                                   .notify = quiet,
                                   .onLoss = [](std::uint64_t /*frames*/) {},
                                   .decoder = decoder,
                                   .log = quiet})
                            ->readVideo();
  StepOutcome outcome;
  std::int64_t firstNs = 0;
  while (const std::optional<DecodedPicture> picture = pictures->read()) {
    if (firstNs == 0) firstNs = steadyNowNs();
    const DecodedPicture::Plane& luma = picture->planes.front();
    const auto row = luma.bytes.subspan(std::size_t{1} * luma.stride * (picture->size.height / 2),
                                        picture->size.width);
    outcome.values.insert(outcome.values.end(), row.begin(), row.end());
  }
  outcome.perSecond = 1e9 * (kTrialFrames - 1) / static_cast<double>(steadyNowNs() - firstNs);
  return outcome;
}

DeviceTrial judged(const char* step, const std::string& device, const StepOutcome& cpu,
                   const std::function<StepOutcome()>& run) {
  constexpr double kMostLevels = 1.5;
  try {
    const StepOutcome own = run();
    if (own.values.size() != cpu.values.size())
      return {step, device, Check::Status::Broken, "frames or pixels are missing"};
    double sum = 0;
    for (std::size_t i = 0; i < own.values.size(); ++i)
      sum += std::abs(own.values[i] - cpu.values[i]);
    const double mean = sum / static_cast<double>(own.values.size());
    return {step,
            device,
            mean <= kMostLevels ? Check::Status::Good : Check::Status::Broken,
            concat("differs by ", formatFixed(mean, 2), " of 255 on average"),
            own.perSecond,
            cpu.perSecond};
  } catch (const Error& error) {
    return {step, device, Check::Status::Limited, error.what(), 0, cpu.perSecond};
  }
}

}  // namespace

std::string shaderRenderer() {
  if (g_getenv("DISPLAY") == nullptr && g_getenv("WAYLAND_DISPLAY") == nullptr) {
    g_setenv("GST_GL_WINDOW", "surfaceless", FALSE);
    g_setenv("GST_GL_PLATFORM", "egl", FALSE);
  }
  const std::unique_ptr<GlWorker> worker(
      reinterpret_cast<decltype(&vidette_gl_v1)>(symbolOfPart("gl", "vidette_gl_v1"))());
  const ElementRef pipeline = hold(gst_pipeline_new(nullptr));
  GstElement* sink = addUnsyncedSink(pipeline.get());
  link({addElement(pipeline.get(), "gltestsrc", {{"num-buffers", "1"}}), sink});
  std::string name;
  onBuffers(sink, padOf(sink, "sink").get(),
            [&](GstBuffer* frame) { name = worker->rendererOf(gst_buffer_peek_memory(frame, 0)); });
  if (!playToEnd(pipeline.get(), 20 * GST_SECOND).empty() || name.empty())
    fail("OpenGL finds no GPU. Install the GPU vendor's EGL driver, or libegl-mesa0");
  return name;
}

std::vector<DeviceTrial> tryShaders() {
  const std::string renderer = shaderRenderer();
  const Frames frames = trialFrames();
  std::vector<DeviceTrial> trials;
  for (const bool drawing : {false, true}) {
    trials.push_back(judged(drawing ? "drawing" : "preprocessing", "opengl",
                            runStep(frames, drawing, false),
                            [&] { return runStep(frames, drawing, true); }));
    trials.back().detail += ", on " + renderer;
  }
  return trials;
}

std::vector<DeviceTrial> tryVideoHardware() {
  requireMediaPart();
  const Frames frames = trialFrames();
  const PartialFile clip(std::filesystem::temp_directory_path() / "vidette-trial.mkv");
  const double encodedPerSecond = encodeTrial(frames, nullptr, clip.path());
  StepOutcome cpu = decodeTrial(clip.path(), "software");
  std::vector<DeviceTrial> trials;
  for (const char* kind : kHardwareKinds)
    trials.push_back(judged("decoding", kind, cpu, [&] { return decodeTrial(clip.path(), kind); }));
  cpu.perSecond = encodedPerSecond;
  const std::vector<const char*> encoders = hardwareEncodersHere(Codec::H264);
  for (const char* encoder : encoders) {
    trials.push_back(judged("encoding", encoder, cpu, [&] {
      const double perSecond = encodeTrial(frames, encoder, clip.path());
      return StepOutcome{decodeTrial(clip.path(), "software").values, perSecond};
    }));
  }
  if (encoders.empty())
    trials.push_back(
        {"encoding", "-", Check::Status::Limited, "there is no GPU driver", 0, encodedPerSecond});
  return trials;
}

}  // namespace vidette
