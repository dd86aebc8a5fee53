#include <array>

#include "backends/registry.hpp"
#include "draw/typesetter.hpp"
#include "gst/support/graph.hpp"
#include "gst/support/initialize.hpp"
#include "media/parts.hpp"
#include "model/catalog/catalog.hpp"
#include "pipeline/window.hpp"
#include "preprocess/kernel.hpp"
#include "rtsp/media_server.hpp"
#include "tools/check_of.hpp"
#include "util/installation.hpp"
#include "util/processor.hpp"
#include "util/text.hpp"
#include "vidette/tools.hpp"

namespace vidette {
namespace {

using Status = Check::Status;

struct Need {
  const char* purpose;
  Status without;
  const char* elements;  ///< Each with the plugin set that has it.
};

constexpr std::array kNeeds{
    Need{"converting", Status::Broken, "videoconvert:plugins-base audioconvert:plugins-base"},
    Need{"writing video", Status::Limited,
         "x264enc:plugins-ugly videocrop:plugins-good videoflip:plugins-good mp4mux:plugins-good "
         "aacparse:plugins-good avenc_aac:libav"},
    Need{"cameras", Status::Limited,
         "decodebin3:plugins-base h264parse:plugins-bad avdec_h264:libav "
         "rtspsrc:plugins-good rtph264depay:plugins-good rtph265depay:plugins-good "
         "h265parse:plugins-bad avdec_h265:libav souphttpsrc:plugins-good v4l2src:plugins-good"},
    Need{"writing images", Status::Limited, "jpegenc:plugins-good pngenc:plugins-good"},
    Need{"gst-launch-1.0", Status::Limited, "vdtdetect:vidette"},
};

Check checkElements(const Need& need) {
  std::vector<std::string> missing;
  for (const std::string_view entry : split(need.elements, ' ')) {
    const std::vector<std::string_view> parts = split(entry, ':');
    if (hasElement(std::string(parts[0]).c_str())) continue;
    missing.push_back(parts[1] == "vidette" ? "the plugin (add its folder to GST_PLUGIN_PATH)"
                                            : concat(parts[0], " (in gst-", parts[1], ")"));
  }
  if (missing.empty()) return {Status::Good, need.purpose, "all elements are present"};
  return {need.without, need.purpose, "missing " + join(missing)};
}

void checkBackends(std::vector<Check>& checks) {
  const std::size_t first = checks.size();
  bool any = false;
  for (const std::string_view name : backendNames()) {
    try {
      const Backend& backend = backendNamed(name);
      std::vector<std::string> usable;
      for (const DeviceState& device : backend.devices()) {
        if (device.usable) usable.push_back(device.name);
      }
      checks.push_back(
          {Status::Good, std::string(name), backend.version() + " on " + join(usable)});
      any = true;
    } catch (const std::exception& error) {
      checks.push_back({Status::Limited, std::string(name), error.what()});
    }
  }
  if (!any) checks[first].status = Status::Broken;
}

Check checkPart(const char* purpose, const std::string& part, const char* symbol) {
  return checkOf(purpose, [&] {
    symbolOfPart(part, symbol);
    return "its libraries are present";
  });
}

Check checkReader() {
  try {
    return {Status::Good, "reading files", requireMediaPart().version()};
  } catch (const std::exception& error) {
    return {hasElement("decodebin") ? Status::Limited : Status::Broken, "reading files",
            concat("only what GStreamer's plugins read: ", error.what())};
  }
}

Check checkServer() {
  const std::string program = MediaServer::program();
  if (program.empty()) return {Status::Limited, "serving RTSP", "missing the program mediamtx"};
  return {Status::Good, "serving RTSP", program};
}

std::string cachedModels() {
  std::vector<std::string> cached;
  for (const CatalogEntry& entry : catalog()) {
    if (std::filesystem::exists(entry.file())) cached.push_back(entry.name);
  }
  return concat(cached.empty() ? "none" : join(cached), " in ",
                (cacheFolder() / "models").string());
}

Check checkFont() {
  const std::string family = labelFontFamily();
  if (family.empty())
    return {Status::Limited, "font", "none, so labels are blank. Install DejaVu Sans."};
  return {Status::Good, "font", family};
}

Check checkDisplay() {
  const char* sink = Window::availableSink();
  if (sink == nullptr)
    return {Status::Limited, "display", "none, so video can be written but not shown"};
  return {Status::Good, "display", sink};
}

}  // namespace

std::string version() {
  return VIDETTE_VERSION;
}

std::vector<Check> diagnose() {
  initializeGStreamer();
  std::vector<Check> checks{
      {Status::Good, "vidette", version()},
      {Status::Good, "processor",
       concat(usableCores(), " cores; preprocessing uses ", kernelTarget())},
      {Status::Good, "gstreamer", OwnedString(gst_version_string()).get()},
  };
  checkBackends(checks);
  checks.push_back(checkReader());
  checks.push_back(checkPart("deinterlacing", "deinterlacer", "vidette_deinterlacer_v1"));
  for (const Need& need : kNeeds) checks.push_back(checkElements(need));
  for (const char* broker : {"mqtt", "kafka", "redis"})
    checks.push_back(checkPart(broker, concat("broker-", broker), "vidette_broker_v1"));
  checks.insert(checks.end(), {checkPart("H.265, AV1, push", "libav", "vidette_libav_v1"),
                               checkPart("GPU frames", "gl", "vidette_gl_v1"), checkServer(),
                               checkFont(), checkDisplay(), checkOf("models", cachedModels)});
  return checks;
}

}  // namespace vidette
