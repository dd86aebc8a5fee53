#pragma once

#include "vidette/pipeline.hpp"

namespace vidette::cli {

/// What a run found that its summary does not count.
class Findings {
 public:
  void add(const Scene& scene);
  bool empty() const { return lines_.empty() && !bulk_; }
  void print() const;

 private:
  template <typename Holder>
  void addFrom(const Holder& holder);

  std::vector<std::string> lines_;  ///< The first few different texts.
  bool bulk_ = false;
};

void printSummary(const Summary& summary, const Findings& findings, const Job& job);
void printProfile(const Summary& summary);

}  // namespace vidette::cli
