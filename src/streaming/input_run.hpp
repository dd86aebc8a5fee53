#pragma once

#include "core/notice.hpp"
#include "publish/output_file.hpp"
#include "streaming/input_graph.hpp"
#include "streaming/ledger.hpp"

namespace vidette {

/// Takes one input from its first frame to its closed outputs.
class InputRun {
 public:
  InputRun(const Input& input, const GraphContext& context, Ledger& ledger,
           InputGraph::Deliver deliver);

  /// Throws if the input failed. What came before the failure is in the outputs even so.
  void run(const Notify& notify);

 private:
  void take(const Scene& scene);
  /// True if the stream came to an orderly end, so that its file is whole.
  bool watchBus(InputGraph& graph, const Notify& notify);
  void noteError(const InputGraph& graph, GstMessage* message);
  void noteIfShort(const Notify& notify) const;

  const Input& input_;
  const GraphContext& context_;
  Ledger& ledger_;
  InputGraph::Deliver deliver_;

  std::optional<OutputFile> mot_;
  std::uint64_t newestTrack_ = 0;
  std::atomic<std::uint64_t> frames_ = 0;
  std::atomic<std::uint64_t> windows_ = 0;
  std::atomic<std::int64_t> positionNs_ = 0;
  std::optional<std::int64_t> durationNs_;
  std::string error_;
  bool endedEarly_ = false;
};

}  // namespace vidette
