#pragma once

#include <map>
#include <set>

#include "outputs/brokers/broker_publisher.hpp"
#include "outputs/contact_sheet.hpp"
#include "outputs/dataset.hpp"
#include "outputs/study_report.hpp"
#include "outputs/table_file.hpp"

namespace vidette {

/// The tables and brokers of one source.
struct OutputLease {
  std::map<std::string, std::shared_ptr<TableFile>> tables{};  ///< By path.
  std::map<std::string, std::shared_ptr<BrokerPublisher>> publishers{};
  std::vector<BrokerPublisher*> ofOutputs{};          ///< Those of `publish`, each once.
  std::map<std::string, BrokerPublisher*> ofRules{};  ///< By the URL that a rule gives.
  std::shared_ptr<ContactSheet> sheet{};
  std::shared_ptr<StudyReport> report{};
  std::shared_ptr<Dataset> dataset{};
};

/// The tables and brokers of a job. Each is open for as long as a source uses it, and the job's own
/// until the end. Any thread may use it.
class SharedOutputs {
 public:
  SharedOutputs(Outputs ofJob, const OutputHost& host) : ofJob_(std::move(ofJob)), host_(host) {}

  /// Throws if one cannot be set up. Letting it go gives the last user's a moment to catch up.
  std::shared_ptr<const OutputLease> lease(const Outputs& outputs, const Site& site = {});
  /// Lets go of the job's own, which close once no source uses them, and keeps these in future.
  void changeJob(const Outputs& ofJob);
  /// Closes the job's own, once all leases are over.
  void close();

  /// Of those that are open and those that were.
  std::vector<PublishStatus> brokers() const;

  /// Throws for what lease() would plainly refuse. It opens nothing.
  static void check(const Outputs& outputs);

 private:
  template <typename Output>
  struct Shared {
    std::shared_ptr<Output> output{};
    int users = 0;
  };

  void take(const Outputs& outputs, const Site& site, OutputLease& lease);
  BrokerPublisher* takePublisher(const std::string& url, const Outputs& outputs,
                                 OutputLease& lease);
  template <typename Output>
  std::shared_ptr<Output> jobWide(const std::string& place);
  void release(OutputLease& lease);

  Outputs ofJob_;
  const OutputHost& host_;
  const std::shared_ptr<TopicOwners> topics_ = std::make_shared<TopicOwners>();

  /// Guards all that follows. Held while one is opened or closed, so that none is open twice.
  std::mutex opening_;
  std::map<std::string, Shared<TableFile>> tables_;
  std::set<std::string> started_;  ///< Tables that a later source must add to.
  std::map<std::string, std::shared_ptr<JobWideOutput>> jobWide_;  ///< Open until the end.
  OutputLease kept_;
  /// Also guards the next two, for callbacks that ask for a status while one is closing.
  mutable std::mutex listing_;
  std::map<std::string, Shared<BrokerPublisher>> publishers_;
  std::map<std::string, PublishStatus> closed_;
};

}  // namespace vidette
