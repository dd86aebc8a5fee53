#pragma once

#include <set>

#include "pipeline/source_threads.hpp"

namespace vidette {

/// Brings the running sources into line with a new plan, and leaves alone those that are the same.
class SourceChanges {
 public:
  /// `known` are the ids of the files that the job has had, which are not run again.
  SourceChanges(SourceThreads& threads, const std::vector<Input>& plan,
                const std::set<std::string>& known);

  /// Changes sites, and tells the sources that are gone or must start anew to end.
  void begin();
  /// Starts those that are new or have changed.
  void finish();
  const std::vector<std::string>& sentences() const { return sentences_; }

 private:
  SourceThreads& threads_;
  std::vector<std::string> ending_;
  std::vector<Input> redrawn_;
  std::vector<Input> starting_;
  std::vector<std::string> sentences_;
};

}  // namespace vidette
