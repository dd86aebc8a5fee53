#include "outputs/input_sinks.hpp"

#include "util/wall_time.hpp"

namespace vidette {

InputSinks::InputSinks(const Input& input, const OutputLease& lease, const OutputHost& host,
                       std::vector<std::string> labels)
    : context_{input,
               input.settings->outputs,
               lease,
               host,
               std::move(labels),
               {input.settings->hiding(), input.snapshotStart},
               std::bind_front(&InputSinks::report, this)} {
  for (const SinkKind& kind : sinkKinds()) {
    attempt([&] {
      if (std::unique_ptr<Sink> sink = kind.open(context_)) sinks_.push_back(std::move(sink));
    });
  }
  exhausted_ = !failure_.empty() && sinks_.empty();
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
  std::erase_if(sinks_, [&](const auto& sink) { return !attempt([&] { body(*sink); }); });
  exhausted_ = !failure_.empty() && sinks_.empty();
}

void InputSinks::write(const SinkItem& item) {
  const std::scoped_lock lock(mutex_);
  if (item.frame) context_.pictures.see(item.scene);
  forEach([&](Sink& sink) { sink.write(item); });
}

void InputSinks::gap(const Scene& news) {
  const std::scoped_lock lock(mutex_);
  forEach([&](Sink& sink) { sink.gap(news); });
}

void InputSinks::close() {
  const std::scoped_lock lock(mutex_);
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
