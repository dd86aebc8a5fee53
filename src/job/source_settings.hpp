#pragma once

#include "core/rect.hpp"
#include "job/live_settings.hpp"
#include "media/file_kinds.hpp"
#include "outputs/answer_tables.hpp"
#include "vidette/job.hpp"

namespace vidette {

inline constexpr std::size_t kMaxStages = 16;
inline constexpr std::size_t kMaxBrokers = 8;
inline constexpr int kMaxWorkers = 256;
inline constexpr int kMaxInterval = 100'000;
inline constexpr int kMaxTileSize = kMaxPictureSide;

/// Throws UsageError for stages that cannot be right.
void checkStages(const std::vector<Stage>& stages);

/// What is to be done with one source: the job's settings, with its own laid over them.
struct SourceSettings {
  std::vector<Stage> stages{};
  Site site{};
  Outputs outputs{};
  bool track = true;
  StartTime start{};
  Source source{};  ///< As it was given.
  LiveSettings live{};
  double backgroundSeconds = 0;
  bool skipDecoding = false;
  bool gpuFrames = false;
  bool lowLatency = false;
  int cores = 1;  ///< Its share among the job's sources, for its decoder and its encoders.

  /// Throws UsageError for one that cannot be right.
  static SourceSettings of(const Job& job, const Source& source);

  bool hides() const { return !outputs.blur.empty() || !outputs.pixelate.empty(); }
  bool draws() const {
    return !outputs.annotated.empty() || !outputs.serve.empty() || outputs.show;
  }
  /// The paths, or "-", of the tables that several inputs can share. Some are empty.
  std::vector<std::string> tables() const {
    return {outputs.json, outputs.csv, outputs.events, outputs.counts, outputs.tracks};
  }
};

}  // namespace vidette
