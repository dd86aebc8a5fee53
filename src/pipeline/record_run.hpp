#pragma once

#include <list>

#include "pipeline/input_graph.hpp"
#include "pipeline/input_results.hpp"

namespace vidette {

/// Takes a file of records through the job's site and outputs, with no model.
class RecordRun {
 public:
  RecordRun(const Input& input, const JobServices& job, std::shared_ptr<const OutputLease> lease);
  ~RecordRun();
  RecordRun(const RecordRun&) = delete;
  RecordRun& operator=(const RecordRun&) = delete;

  /// False if one of its outputs has failed, which has been told. Throws if the input fails.
  /// `context` is for the annotated video, if there is one.
  bool run(GraphContext context);

 private:
  struct Stream;

  /// Those that the user named by their labels.
  KnownClasses chosenClasses() const;
  void count(const std::function<bool()>& shouldStop);
  Stream& streamFor(const Scene& scene);
  /// Empty if there is none. Throws if one is needed.
  std::string videoFor(const Scene& scene) const;
  void close(std::list<Stream>::iterator stream, const std::string& cutShort);
  void noteUnseenClasses();
  void draw(GraphContext context);
  void note(const std::string& text);

  const Input& input_;
  const SourceSettings& settings_;
  const JobServices& job_;
  std::shared_ptr<const OutputLease> lease_;
  Stage selection_;

  std::list<Stream> streams_;  ///< The one with the latest record first.
  std::optional<std::string> firstSource_;
  std::string video_;  ///< Of that source.
  std::set<std::pair<std::string, int>> classes_;
  std::set<std::string> notes_;
  bool untracked_ = false;
  bool failed_ = false;
};

}  // namespace vidette
