#include "outputs/answer_tables.hpp"
#include "outputs/period_table.hpp"
#include "outputs/sink.hpp"
#include "outputs/tables.hpp"
#include "outputs/track_table.hpp"

namespace vidette {

// Each is in a file of sinks/.
using OpenSink = std::unique_ptr<Sink>(SinkContext&);
OpenSink openAlerts, openBrokers, openHomeAssistant, openJson, openCsv, openEvents, openMot,
    openCounts, openMovements, openTracks, openContactSheet, openStudy, openDataset;

std::span<const SinkKind> sinkKinds() {
  static const auto kKinds = std::to_array<SinkKind>({
      {.open = openAlerts, .ofSite = true},  // First, since it names events' pictures and clips.
      {openBrokers},
      {openHomeAssistant},
      {openJson, &Outputs::json},
      {openCsv, &Outputs::csv, csvHeader()},
      {openEvents, &Outputs::events, kEventsHeader},
      {openMot},
      {openCounts, &Outputs::counts, CountTable::kHeader, true},
      {openMovements, &Outputs::movements, MovementTable::kHeader, true},
      {openTracks, &Outputs::tracks, TrackStory::kHeader},
      {openContactSheet},
      {openStudy},
      {openDataset},
  });
  return kKinds;
}

}  // namespace vidette
