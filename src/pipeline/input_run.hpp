#pragma once

#include <set>

#include "pipeline/input_graph.hpp"
#include "pipeline/input_results.hpp"
#include "util/notice.hpp"

namespace vidette {

/// Takes one input from its first frame to its closed outputs.
class InputRun {
 public:
  /// `results` is null for a pass that only draws.
  InputRun(const Input& input, const GraphContext& context, InputResults* results,
           JobStatistics& statistics)
      : input_(input), context_(context), results_(results), statistics_(statistics) {}

  /// False if it was stopped early. Throws if the input failed. What came before is in the outputs.
  bool run(const Notify& notify);

 private:
  /// True if the stream came to an orderly end, so that its file is whole.
  bool watchBus(InputGraph& graph, const Notify& notify);
  void noteHealth(GstMessage* message, const Notify& notify);
  void noteError(const InputGraph& graph, GstMessage* message);
  void noteFlaw(GstMessage* message, const Notify& notify);
  std::string name() const { return input_.path == "-" ? "standard input" : input_.path; }

  const Input& input_;
  const GraphContext& context_;
  InputResults* results_;
  JobStatistics& statistics_;

  std::atomic<std::uint64_t> frames_ = 0;
  std::atomic<std::uint64_t> windows_ = 0;
  std::optional<std::int64_t> durationNs_;
  std::set<std::string> warnings_;
  std::string error_;
  bool endedEarly_ = false;
  bool offline_ = false;
};

}  // namespace vidette
