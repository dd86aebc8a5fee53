#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "gst/support/handles.hpp"
#include "media/media.hpp"

namespace vidette {

/// Posted by vdtsource with `frames`: how many a damaged file has lost.
inline constexpr const char* kLossMessage = "vidette-loss";

struct FileSettings {
  std::string location{};
  double framesPerSecond = 0;
  unsigned videoTrack = 0;
  unsigned threads = 0;
  unsigned neededInterval = 1;
  std::function<std::unique_ptr<SceneWatch>()> makeSceneWatch{};
  std::string decoder = "auto";
};

/// Where a reader sends its streams. It calls these on its own threads.
class FileOutputs {
 public:
  virtual ~FileOutputs() = default;

  /// Whether the main stream is the sound. Throws if the file lacks what is wanted.
  virtual bool choosesSound(bool hasVideo, bool hasSound) = 0;
  /// What video goes into.
  virtual GstElement* converter() const = 0;
  virtual void connectMainSound(GstPad* pad) = 0;

  /// The stored sound that need not be decoded. Null if no sound is wanted beside the video.
  virtual GstCaps* keptAudio() const = 0;
  /// Before any data, so that a muxer can have all of its pads when it starts.
  virtual void connectAudio(GstPad* pad, bool asStored) = 0;
};

// Each adds its elements to `bin`, which `outputs` must outlast while they stream.
void readWithFfmpeg(GstElement* bin, const FileSettings& settings, FileOutputs& outputs);
void readWithGStreamer(GstElement* bin, const FileSettings& settings, FileOutputs& outputs);

}  // namespace vidette
