#pragma once

#include "job/inputs.hpp"
#include "outputs/shared_outputs.hpp"
#include "pipeline/callbacks.hpp"

namespace vidette {

/// Opens the outputs of a job's planned inputs ahead of their first frame, and lends them out. Any
/// thread may use it.
class JobOutputs {
 public:
  using Lease = std::shared_ptr<const OutputLease>;

  JobOutputs(const Outputs& ofJob, Callbacks& callbacks, std::atomic<bool>& stopping);

  void open(const std::vector<Input>& planned);
  /// Those that open() has opened.
  std::vector<TableFile*> tables() const;
  /// A planned live source takes its lease along, so that the lease ends with it.
  Lease leaseFor(const Input& input);
  /// For a source that was removed before it began.
  void forget(const Input& input);
  void close();
  /// Empty if no output has failed.
  std::string firstFailure() const;

  const OutputHost& host() const { return host_; }
  SharedOutputs& shared() { return shared_; }
  std::vector<PublishStatus> brokers() const { return shared_.brokers(); }

 private:
  /// The failure of a table that many inputs share is told once.
  void tell(const Notice& notice);

  Callbacks& callbacks_;
  mutable std::mutex mutex_;
  std::set<std::string> failures_;
  const OutputHost host_;
  SharedOutputs shared_;
  std::map<std::shared_ptr<const SourceSettings>, Lease> leases_;
};

}  // namespace vidette
