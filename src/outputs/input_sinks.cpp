#include "outputs/input_sinks.hpp"

#include <utility>

#include "util/wall_time.hpp"

namespace vidette {

InputSinks::InputSinks(const Input& input, std::shared_ptr<const OutputLease> lease,
                       const OutputHost& host, KnownClasses classes, ClipCutter* clips)
    : context_{input,
               input.settings->outputs,
               input.settings->site,
               std::move(lease),
               host,
               std::move(classes),
               clips,
               {input.settings->hiding(), input.snapshotStart},
               std::bind_front(&InputSinks::report, this)},
      sinks_(sinkKinds().size()) {
  open(false);
}

void InputSinks::open(bool onlyOfSite) {
  for (std::size_t i = 0; i < sinks_.size(); ++i) {
    const SinkKind& kind = sinkKinds()[i];
    if (kind.ofSite || !onlyOfSite) attempt([&] { sinks_[i] = kind.open(context_); });
  }
  forEach([](Sink& /*sink*/) {});
}

void InputSinks::changeSite(const Site& site, std::shared_ptr<const OutputLease> lease) {
  // The old lease goes after the lock, since that can wait for a broker.
  const std::scoped_lock lock(mutex_);
  for (std::size_t i = 0; i < sinks_.size(); ++i) {
    if (sinks_[i] && sinkKinds()[i].ofSite)
      attempt([&] { std::exchange(sinks_[i], nullptr)->close(); });
  }
  context_.site = site;
  context_.lease.swap(lease);
  open(true);
}

void InputSinks::report(const std::string& problem) {
  complete_ = false;
  // A full disk would fail every snapshot, each under a name of its own.
  constexpr std::int64_t kQuietNs = 60 * kSecondNs;
  const bool isSnapshot = !context_.input.snapshotStart.empty() &&
                          problem.find(context_.input.snapshotStart) != std::string::npos;
  if (isSnapshot && reportedNs_ != 0 && steadyNowNs() - reportedNs_ < kQuietNs) return;
  if (isSnapshot) reportedNs_ = steadyNowNs();
  if (failure_.empty()) failure_ = problem;
  context_.host.tell({Notice::Kind::Failure, problem});
}

bool InputSinks::attempt(const std::function<void()>& body) {
  try {
    body();
    return true;
  } catch (const ClosedPipe&) {
    context_.host.stopping = true;
  } catch (const StalledPipe& error) {
    context_.host.tell({Notice::Kind::Note, error.what()});
  } catch (const std::exception& error) {
    report(error.what());
    if (context_.input.live()) return true;  // Room may be made on a disk.
  }
  return complete_ = false;
}

void InputSinks::forEach(const std::function<void(Sink&)>& body) {
  for (std::unique_ptr<Sink>& sink : sinks_) {
    if (sink && !attempt([&] { body(*sink); })) sink.reset();
  }
  exhausted_ = !failure_.empty() &&
               std::ranges::none_of(sinks_, [](const auto& sink) { return sink != nullptr; });
}

void InputSinks::write(const SinkItem& item) {
  const std::scoped_lock lock(mutex_);
  if (!item.isSound()) context_.pictures.see(item.scene);
  forEach([&](Sink& sink) { sink.write(item); });
}

void InputSinks::gap(const Scene& news) {
  const std::scoped_lock lock(mutex_);
  forEach([&](Sink& sink) { sink.gap(news); });
}

void InputSinks::close(const std::string& cutShort) {
  const std::scoped_lock lock(mutex_);
  context_.cutShort = cutShort;
  forEach(&Sink::close);
}

std::string InputSinks::failure() const {
  const std::scoped_lock lock(mutex_);
  return failure_;
}

bool InputSinks::complete() const {
  const std::scoped_lock lock(mutex_);
  return complete_;
}

}  // namespace vidette
