#pragma once

#include "draw/hiding.hpp"
#include "util/wall_time.hpp"
#include "vidette/job.hpp"

namespace vidette {

/// What is to be done with one source: the job's settings, with its own laid over them.
struct SourceSettings {
  std::vector<Stage> stages{};
  Site site{};
  Outputs outputs{};
  bool track = true;
  std::optional<WallTime> start{};
  Source source{};  ///< As it was given.
  bool skipDecoding = false;
  bool skipStill = false;
  bool gpuFrames = false;
  bool lowLatency = false;
  int cores = 1;  ///< Its share among the job's sources, for its decoder and its encoders.

  /// Throws UsageError for one that cannot be right.
  static SourceSettings of(const Job& job, const Source& source);

  bool hidesClasses() const { return !outputs.blur.empty() || !outputs.pixelate.empty(); }
  bool hides() const { return hidesClasses() || !outputs.hideAreas.empty(); }
  HidingStyle hiding() const {
    return {.blur = outputs.blur, .pixelate = outputs.pixelate, .areas = outputs.hideAreas};
  }
  /// Whether it has an output that cannot do without the frames' pixels.
  bool needsPixels() const {
    return draws() || !outputs.snapshots.empty() || !outputs.contactSheet.empty() ||
           !outputs.dataset.empty();
  }
  bool givesPictures() const {
    return needsPixels() || !outputs.report.empty() || !outputs.heatmap.empty() ||
           (!site.rules.empty() && !destinations().empty());
  }
  bool hasPeriods() const {
    return !outputs.counts.empty() || !outputs.movements.empty() || !outputs.report.empty();
  }
  /// Whether it has an output that is made of all inputs together, at the job's end.
  bool hasJobWideOutput() const {
    return !outputs.contactSheet.empty() || !outputs.report.empty() || !outputs.dataset.empty();
  }
  bool draws() const {
    return !outputs.annotated.empty() || !outputs.serve.empty() || outputs.show;
  }
  /// The URLs of the outputs and of all rules.
  std::vector<std::string> destinations() const;
  /// The paths, or "-", of the tables that several inputs can share. Some are empty.
  std::vector<std::string> tables() const;
};

}  // namespace vidette
