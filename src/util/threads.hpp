#pragma once

#include <pthread.h>

#include <csignal>

namespace vidette {

/// Names this thread, and keeps a peer that closes its socket from ending the host application.
inline void prepareNetworkThread(const char* name) {
  pthread_setname_np(pthread_self(), name);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

}  // namespace vidette
