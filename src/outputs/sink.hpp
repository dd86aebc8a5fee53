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
  const MapFrame& frame;  ///< Null for sound.
  const FrameTrace& trace;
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

/// What an input lends to its sinks. It outlasts them.
struct SinkContext {
  const Input& input;
  const Outputs& outputs;
  const OutputLease& lease;
  const OutputHost& host;
  std::vector<std::string> labels;  ///< Those that the user chose of the models' classes.
  SnapshotTaker pictures;
  /// Reports a failure after which the sink can go on.
  std::function<void(const std::string&)> report{};
  std::uint64_t checksum = 0;  ///< Of all the input's rows in shared tables.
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
};

/// In the order in which they are written to.
std::span<const SinkKind> sinkKinds();

}  // namespace vidette
