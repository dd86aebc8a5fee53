#pragma once

#include "util/database.hpp"
#include "vidette/catalog.hpp"

// Events are indexed by their kind, which is all that a query can ask for besides time. So any
// query reads a few entries for each kind that it matches, however many events there are.

namespace vidette {

std::int64_t insertEvent(Database& database, const StoredEvent& event, const std::string& thumbnail,
                         std::int64_t archiveNs);
std::vector<StoredEvent> findEvents(Database& database, const EventQuery& query);
std::vector<StoredEvent> eventsWithIds(Database& database, const std::vector<std::int64_t>& ids);
std::vector<StoredEvent> kindsOfEvents(Database& database);

}  // namespace vidette
