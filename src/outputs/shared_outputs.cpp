#include "outputs/shared_outputs.hpp"

#include <utility>

#include "outputs/sink.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

std::string publisherKey(const std::string& url, const Outputs& outputs) {
  if (brokerAddressOf(url).format != "record") return concat(url, "\n", outputs.spool);
  return concat(url, "\n", outputs.eventsOnly, outputs.bulk, outputs.spool);
}

template <typename Held, typename Shared>
void use(Held& held, const std::string& key, Shared& shared) {
  if (held.try_emplace(key, shared.output).second) ++shared.users;
}

/// Counts a lease's outputs as no longer used, and leaves in it those that have no other user.
template <typename Held, typename All>
void keepUnused(Held& held, All& all) {
  std::erase_if(held, [&](const auto& entry) { return --all.at(entry.first).users > 0; });
}

/// Whether it is still open and has found no new user.
template <typename All, typename Entry>
bool isUnused(const All& all, const Entry& entry) {
  const auto found = all.find(entry.first);
  return found != all.end() && found->second.output == entry.second && found->second.users == 0;
}

/// `before` is of an earlier connection.
PublishStatus added(PublishStatus status, const PublishStatus& before) {
  for (const auto count : {&PublishStatus::sent, &PublishStatus::delivered, &PublishStatus::dropped,
                           &PublishStatus::errors})
    status.*count += before.*count;
  return status;
}

}  // namespace

void SharedOutputs::check(const Outputs& outputs) {
  for (const SinkKind& kind : sinkKinds()) {
    if (kind.table != nullptr && !(outputs.*kind.table).empty())
      requireWritable(outputs.*kind.table);
  }
  if (!outputs.contactSheet.empty()) requireWritable(outputs.contactSheet);
  if (!outputs.report.empty()) StudyReport::check(outputs.report);
}

std::shared_ptr<const OutputLease> SharedOutputs::lease(const Outputs& outputs, const Site& site) {
  const std::shared_ptr<OutputLease> lease(
      new OutputLease, [this](OutputLease* own) { release(*std::unique_ptr<OutputLease>(own)); });
  take(outputs, site, *lease);
  return lease;
}

void SharedOutputs::take(const Outputs& outputs, const Site& site, OutputLease& lease) {
  const std::scoped_lock lock(opening_);
  for (const SinkKind& kind : sinkKinds()) {
    if (kind.table == nullptr || (outputs.*kind.table).empty()) continue;
    const std::string& path = outputs.*kind.table;
    if (!tables_.contains(path)) {
      const bool appends = outputs.append || started_.contains(path);
      tables_.emplace(path, std::make_shared<TableFile>(path, kind.header, appends, host_));
    }
    use(lease.tables, path, tables_.at(path));
    if (path == ofJob_.*kind.table) use(kept_.tables, path, tables_.at(path));
  }
  if (!outputs.contactSheet.empty()) requireWritable(outputs.contactSheet);
  lease.sheet = jobWide<ContactSheet>(outputs.contactSheet);
  lease.report = jobWide<StudyReport>(outputs.report);
  lease.dataset = jobWide<Dataset>(outputs.dataset);
  for (const std::string& url : outputs.publish) {
    BrokerPublisher* publisher = takePublisher(url, outputs, lease);
    if (std::ranges::count(lease.ofOutputs, publisher) == 0) lease.ofOutputs.push_back(publisher);
  }
  for (const Rule& rule : site.rules) {
    for (const std::string& url : rule.publish)
      lease.ofRules[url] = takePublisher(urlForRule(url), outputs, lease);
  }
}

template <typename Output>
std::shared_ptr<Output> SharedOutputs::jobWide(const std::string& place) {
  if (place.empty()) return nullptr;
  if (!jobWide_.contains(place)) jobWide_.emplace(place, std::make_shared<Output>(place));
  return std::dynamic_pointer_cast<Output>(jobWide_.at(place));
}

BrokerPublisher* SharedOutputs::takePublisher(const std::string& url, const Outputs& outputs,
                                              OutputLease& lease) {
  const std::string key = publisherKey(url, outputs);
  if (!publishers_.contains(key)) {
    const PublishOptions options{
        .url = url, .eventsOnly = outputs.eventsOnly, .bulk = outputs.bulk, .spool = outputs.spool};
    const auto note = [this](const std::string& text) { host_.tell({Notice::Kind::Note, text}); };
    const auto publisher = std::make_shared<BrokerPublisher>(options, note, "", topics_);
    const std::scoped_lock listing(listing_);
    publishers_.emplace(key, publisher);
  }
  use(lease.publishers, key, publishers_.at(key));
  if (std::ranges::count(ofJob_.publish, url) > 0) use(kept_.publishers, key, publishers_.at(key));
  return publishers_.at(key).output.get();
}

void SharedOutputs::changeJob(const Outputs& ofJob) {
  std::unique_lock lock(opening_);
  ofJob_ = ofJob;
  OutputLease earlier = std::exchange(kept_, {});
  lock.unlock();
  release(earlier);
}

void SharedOutputs::release(OutputLease& lease) {
  std::unique_lock lock(opening_);
  keepUnused(lease.tables, tables_);
  keepUnused(lease.publishers, publishers_);
  lock.unlock();

  using Clock = std::chrono::steady_clock;
  const Clock::time_point end =
      Clock::now() + BrokerPublisher::kLastFlush / (host_.stopping ? 2 : 1);
  for (const auto& [path, table] : lease.tables) table->drain();
  for (const auto& [key, publisher] : lease.publishers)
    publisher->flush(std::chrono::duration_cast<std::chrono::milliseconds>(end - Clock::now()));

  lock.lock();
  for (const auto& entry : lease.tables) {
    if (!isUnused(tables_, entry)) continue;
    if (entry.second->started()) started_.insert(entry.first);
    tables_.erase(entry.first);
  }
  for (const auto& entry : lease.publishers) {
    if (!isUnused(publishers_, entry)) continue;
    entry.second->close();
    const std::scoped_lock listing(listing_);
    closed_[entry.first] = added(entry.second->status(), closed_[entry.first]);
    publishers_.erase(entry.first);
  }
  lease = {};
}

void SharedOutputs::close() {
  release(kept_);
  for (const auto& [place, output] : std::exchange(jobWide_, {})) {
    try {
      output->flush();
    } catch (const Error& error) {
      host_.tell({Notice::Kind::Failure, error.what()});
    }
  }
}

std::vector<PublishStatus> SharedOutputs::brokers() const {
  const std::scoped_lock lock(listing_);
  std::map<std::string, PublishStatus> all = closed_;
  for (const auto& [key, shared] : publishers_) all[key] = added(shared.output->status(), all[key]);
  std::vector<PublishStatus> statuses;
  statuses.reserve(all.size());
  for (auto& [key, status] : all) statuses.push_back(std::move(status));
  return statuses;
}

}  // namespace vidette
