#pragma once

#include "pipeline/input_graph.hpp"
#include "pipeline/input_results.hpp"
#include "pipeline/job_models.hpp"
#include "pipeline/job_outputs.hpp"
#include "pipeline/source_threads.hpp"
#include "rtsp/media_server.hpp"

namespace vidette {

/// Runs any input of a job on the calling thread, with the window and the servers that it needs.
class InputRunner {
 public:
  struct Outcome {
    bool outputFailed = false;  ///< That has been told.
    bool exhausted = false;     ///< It was stopped, since all of its outputs have failed.
    bool complete = false;      ///< Every result of the whole input has reached every output.
    std::uint64_t checksum = 0;
    bool hidNothing = false;
  };

  InputRunner(const JobServices& job, JobModels& models, JobOutputs& outputs,
              const SourceThreads& threads)
      : job_(job), models_(models), outputs_(outputs), threads_(threads) {}

  /// Opens what the planned inputs need, so that it fails before the first frame.
  void prepare(const std::vector<Input>& planned);
  /// The planned files then take turns.
  bool sharesWindow() const { return window_.has_value(); }
  /// `lease` is replaced if the input is given another site. Throws if the input fails.
  Outcome run(const Input& input, const Stages& stages, const SourceThread& thread,
              JobOutputs::Lease& lease);
  void closeServers() { servers_.clear(); }

 private:
  /// Null if the input is not served.
  const MediaServer* serverFor(const Input& input);
  Outcome runStages(const Input& input, GraphContext context, const SourceThread& thread,
                    JobOutputs::Lease& lease);

  const JobServices job_;
  JobModels& models_;
  JobOutputs& outputs_;
  const SourceThreads& threads_;
  std::optional<Window> window_;
  std::mutex mutex_;  ///< Guards the next.
  std::map<std::string, MediaServer> servers_;
};

}  // namespace vidette
