#pragma once

#include <memory>

#include "core/stream_telemetry.hpp"
#include "job/inputs.hpp"
#include "outputs/shared_outputs.hpp"
#include "outputs/snapshots.hpp"

namespace vidette {

/// One frame or window of sound, upright.
struct SinkItem {
  Scene& scene;
  const MapFrame& frame;  ///< Null for sound, and for records without their video.
  const FrameTrace& trace;

  bool isSound() const { return scene.durationNs.has_value(); }
};

/// Takes one input's results for one output. Making it opens it. Its calls come one at a time, and
/// what one of them throws affects no other sink.
class Sink {
 public:
  virtual ~Sink() = default;

  virtual void write(const SinkItem& item) = 0;
  /// A live source has gone offline, as the scene's one event says.
  virtual void gap(const Scene& /*news*/) {}
  virtual void close() {}
};

/// The classes of an input's detectors. Records do not say what they are.
struct KnownClasses {
  std::vector<std::string> all{};     ///< Those that are kept.
  std::vector<std::string> chosen{};  ///< Those of them that the user named.
};

/// Copies parts of an input's video as it was encoded.
class ClipCutter {
 public:
  virtual ~ClipCutter() = default;

  /// How far back clips may reach from now on.
  virtual void keep(double /*seconds*/) {}
  /// Gives the path: `stem` and an extension. A live source's file appears once its time is over.
  virtual std::string cut(const std::string& stem, const Scene& scene, ClipLength length) = 0;
};

/// What an input lends to its sinks. It outlasts them.
struct SinkContext {
  const Input& input;
  const Outputs& outputs;
  Site site;  ///< This and the next change when a running source is given another site.
  std::shared_ptr<const OutputLease> lease;
  const OutputHost& host;
  KnownClasses classes;
  ClipCutter* clips;  ///< Null without a folder for them.
  SnapshotTaker pictures;
  /// Reports a failure after which the sink can go on.
  std::function<void(const std::string&)> report{};
  std::uint64_t checksum = 0;  ///< Of all the input's rows in shared tables.
  std::string cutShort{};      ///< At the close: why the input did not reach its end.
};

/// A sink's way into its table. A file waits for the table, and a live source does not.
class TableWriter {
 public:
  /// For a shared table. An empty path takes nothing.
  TableWriter(SinkContext& context, const std::string& path);

  /// Even no rows start the table. For `perishable`, see TableFile::post().
  void put(std::string rows, bool perishable = false);

 private:
  SinkContext& context_;
  TableFile* table_;
};

/// A kind of output.
struct SinkKind {
  /// Null if the input does not have this output.
  std::unique_ptr<Sink> (*open)(SinkContext&);
  std::string Outputs::* table = nullptr;  ///< The path of its shared table, if it has one.
  std::string_view header{};
  bool ofSite = false;  ///< It is opened anew when the site changes.
};

/// In the order in which they are written to.
std::span<const SinkKind> sinkKinds();

}  // namespace vidette
