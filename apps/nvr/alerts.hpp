#pragma once

#include <set>

#include "vidette/catalog.hpp"

namespace vidette::nvr {

/// The events of rules: which of them nobody has marked as seen, and the way from a message's event
/// id to the catalog's. Any thread may use it.
class Alerts {
 public:
  explicit Alerts(Catalog& catalog);

  /// The catalog's ids of the events, of any type, that have this id in their records.
  std::vector<std::int64_t> withEventId(const std::string& eventId) const;

  std::int64_t unseenCount() const;
  /// The newest first. Of the query it heeds the camera, the name, the span, the page and the
  /// limit.
  std::vector<std::int64_t> unseen(const EventQuery& query) const;
  std::set<std::int64_t> unseenOf(const std::vector<std::int64_t>& ids) const;

  void mark(const std::vector<std::int64_t>& ids, bool seen);
  /// Not those that came later, which their reader cannot have seen.
  void markSeenThrough(std::int64_t id);

 private:
  std::vector<std::int64_t> integers(const std::string& sql,
                                     const std::vector<SqlValue>& values) const;

  Catalog& catalog_;
};

}  // namespace vidette::nvr
