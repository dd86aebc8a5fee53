#pragma once

#include <atomic>
#include <list>
#include <optional>

#include "gst/encoding/annotated_file.hpp"
#include "job/inputs.hpp"
#include "pipeline/window.hpp"
#include "rtsp/pusher.hpp"

namespace vidette {

/// Draws on one input's frames, and takes them to its file, its servers and its window.
class PictureOutputs {
 public:
  struct Options {
    int enlargement = 0;
    std::string servedUrl{};  ///< Where to publish to the job's own server.
    Window* window = nullptr;
    std::atomic<bool>* windowClosed = nullptr;
    Notify notify{};
  };

  PictureOutputs(GstElement* pipeline, GstElement* upstream, const Input& input,
                 const Options& options);

  GstElement* overlay() const { return overlay_; }
  /// Null if no file is written.
  AnnotatedFile* file() { return file_ ? &*file_ : nullptr; }
  /// Why a server has had no frame at all. Empty if all have.
  std::string failure() const;

 private:
  GstElement* addEnlarging(GstElement* upstream, int factor);
  GstElement* addQueue(GstElement* upstream);
  void addDrawing(GstElement* upstream, const Input& input, const Options& options);

  GstElement* pipeline_;
  GstElement* overlay_ = nullptr;
  std::optional<AnnotatedFile> file_;
  std::list<Pusher> pushers_;
};

}  // namespace vidette
