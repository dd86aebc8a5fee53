#pragma once

#include <atomic>
#include <functional>
#include <optional>

#include "core/stream_telemetry.hpp"
#include "gst/support/handles.hpp"
#include "job/inputs.hpp"
#include "outputs/snapshots.hpp"
#include "pipeline/picture_outputs.hpp"
#include "pipeline/stages.hpp"
#include "vidette/pipeline.hpp"

namespace vidette {

class InputGraph;

/// What the job lends to one input.
struct GraphContext {
  const Stages* stages = nullptr;
  PictureOutputs::Options pictures{};
  std::shared_ptr<StreamTelemetry> telemetry{};  ///< For a live source.
  std::function<bool()> shouldStop{};
  std::function<void(InputGraph&)> follow{};  ///< Called a few times a second, to make changes.
  /// In place of models, tracker and site: gives a frame's finished upright scene, if it has one.
  std::function<std::optional<Scene>(const Scene& blank)> stored{};
};

/// The GStreamer pipeline of one input. Each has its own, so that one's failure spares the rest.
class InputGraph {
 public:
  /// For sound and for an outage, there is no frame to map.
  using Deliver = std::function<void(Scene, const FrameTrace&, const MapFrame&)>;

  /// `deliver` gets each upright scene on a streaming thread. Sound has a thread of its own.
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
  /// For a live source.
  void changeSite(const Site& site);
  /// Stops the pipeline. With `keep`, the annotated file takes its name.
  void close(bool keep);
  std::vector<Summary::Step> steps() const;
  std::string pushFailure() const { return pictures_ ? pictures_->failure() : ""; }

 private:
  enum class Flow : std::uint8_t { Waiting, Begun, Cancelled };

  /// The first frame races with a stop. The winner decides for all outputs alike.
  Flow settle(Flow wanted);
  GstElement* addStages(GstElement* upstream, const std::vector<LoadedStage>& stages,
                        bool everyTurn = false);
  GstElement* addAnalysis(GstElement* upstream, const Input& input);
  GstElement* addZones(GstElement* upstream, const Site& site, const Input& input);
  void addVideo(const Input& input, const GraphContext& context);
  void addListening(GstElement* upstream);
  void connectSound(GstPad* pad);
  void deliverOutages(GstElement* last);
  AnnotatedFile* file() { return pictures_ ? pictures_->file() : nullptr; }

  const Stages& stages_;
  Deliver deliver_;
  ElementRef pipeline_;
  GstElement* source_ = nullptr;
  GstElement* tracker_ = nullptr;
  GstElement* ignorer_ = nullptr;
  GstElement* zones_ = nullptr;
  std::optional<PictureOutputs> pictures_;
  bool writesSound_ = false;
  std::atomic<Flow> flow_ = Flow::Waiting;
};

}  // namespace vidette
