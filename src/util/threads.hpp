#pragma once

#include <pthread.h>

#include <csignal>
#include <string>
#include <system_error>
#include <thread>
#include <utility>

namespace vidette {

[[noreturn]] void failForThread();

/// Throws unless that many more threads can run at once. GStreamer hangs or aborts when it gets
/// none, and several limits apply, so this tries. `what` names their user, like "64 cameras".
void requireThreads(std::size_t count, const std::string& what);

/// Like the constructor, whose error says only "Resource temporarily unavailable".
template <typename... Arguments>
std::jthread startThread(Arguments&&... arguments) {
  try {
    return std::jthread(std::forward<Arguments>(arguments)...);
  } catch (const std::system_error&) {
    failForThread();
  }
}

/// Names this thread, and keeps a peer that closes its socket from ending the host application.
inline void prepareNetworkThread(const char* name) {
  pthread_setname_np(pthread_self(), name);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

}  // namespace vidette
