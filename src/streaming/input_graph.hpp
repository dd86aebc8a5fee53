#pragma once

#include <atomic>
#include <functional>
#include <optional>

#include "gst/support/handles.hpp"
#include "streaming/annotated_file.hpp"
#include "streaming/plan.hpp"
#include "streaming/window.hpp"
#include "vidette/pipeline.hpp"

namespace vidette {

class Executor;

struct LoadedStage {
  std::shared_ptr<Executor> executor;
  int interval = 1;
};

/// What all the inputs of a job share.
struct GraphContext {
  std::vector<LoadedStage> stages;
  bool track = true;
  Window* window = nullptr;
  std::atomic<bool>* stopping = nullptr;
};

/// The GStreamer pipeline of one input. Each has its own, so that one's failure spares the rest.
class InputGraph {
 public:
  using Deliver = std::function<void(const Scene&)>;

  /// `deliver` gets each upright scene on a streaming thread.
  InputGraph(const Input& input, const GraphContext& context, Deliver deliver);
  ~InputGraph();
  InputGraph(const InputGraph&) = delete;
  InputGraph& operator=(const InputGraph&) = delete;

  GstElement* pipeline() const { return pipeline_.get(); }
  /// Whether a message comes from reading or decoding the input.
  bool isFromSource(GstMessage* message) const;
  /// The input's length, where its container states one.
  std::optional<std::int64_t> durationNs() const;
  /// Ends the stream after the frames that have left the source. False if none has.
  bool endEarly();
  /// Stops the pipeline. With `keep`, the annotated file takes its name.
  void close(bool keep);
  std::vector<Summary::Step> steps() const;

 private:
  GstElement* addAnalysis(const GraphContext& context);
  GstElement* addDrawing(GstElement* upstream, const GraphContext& context);
  void addFile(GstElement* upstream, const Input& input);
  void addDiscardingSink(GstElement* upstream);

  ElementRef pipeline_;
  GstElement* source_ = nullptr;
  GstElement* tracker_ = nullptr;
  GstElement* overlay_ = nullptr;
  std::optional<AnnotatedFile> file_;
  std::atomic<bool> flowing_ = false;
};

}  // namespace vidette
