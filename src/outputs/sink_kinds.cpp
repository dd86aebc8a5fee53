#include "outputs/answer_tables.hpp"
#include "outputs/sink.hpp"
#include "outputs/tables.hpp"
#include "outputs/track_table.hpp"

namespace vidette {

// Each is in a file of sinks/.
using OpenSink = std::unique_ptr<Sink>(SinkContext&);
OpenSink openRuleSnapshots, openBrokers, openJson, openCsv, openEvents, openMot, openCounts,
    openTracks, openContactSheet;

std::span<const SinkKind> sinkKinds() {
  static const auto kKinds = std::to_array<SinkKind>({
      {openRuleSnapshots},  // First, since it gives events the names of their pictures.
      {openBrokers},
      {openJson, &Outputs::json},
      {openCsv, &Outputs::csv, csvHeader()},
      {openEvents, &Outputs::events, kEventsHeader},
      {openMot},
      {openCounts, &Outputs::counts, CountTable::kHeader},
      {openTracks, &Outputs::tracks, TrackStory::kHeader},
      {openContactSheet},
  });
  return kKinds;
}

}  // namespace vidette
