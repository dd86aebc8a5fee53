// GLib locks and counts references without pthreads, so ThreadSanitizer sees no order in what
// GStreamer does. These take the place of its functions, and tell it.

#include <dlfcn.h>
#include <gst/gst.h>
#include <sanitizer/tsan_interface.h>

#include <type_traits>

namespace {

template <typename Result, typename... Arguments>
Result callOrdered(Result (*real)(Arguments...), void* released, void* acquired,
                   Arguments... arguments) {
  struct After {
    void* place;
    ~After() {
      if (place != nullptr) __tsan_acquire(place);
    }
  } const after{acquired};
  if (released != nullptr) __tsan_release(released);
  return real(arguments...);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)
#define ORDERED(name, parameters, ...)                                                      \
  extern "C" __attribute__((visibility("default"))) auto(name)                              \
      parameters->decltype(callOrdered(&(name), __VA_ARGS__)) {                             \
    static const auto kReal = reinterpret_cast<decltype(&(name))>(dlsym(RTLD_NEXT, #name)); \
    return callOrdered(kReal, __VA_ARGS__);                                                 \
  }

ORDERED(g_mutex_lock, (GMutex * mutex), nullptr, mutex, mutex)
ORDERED(g_mutex_unlock, (GMutex * mutex), mutex, nullptr, mutex)
ORDERED(g_rec_mutex_lock, (GRecMutex * mutex), nullptr, mutex, mutex)
ORDERED(g_rec_mutex_unlock, (GRecMutex * mutex), mutex, nullptr, mutex)
ORDERED(g_async_queue_push, (GAsyncQueue * queue, gpointer data), queue, nullptr, queue, data)
ORDERED(g_async_queue_try_pop, (GAsyncQueue * queue), nullptr, queue, queue)
ORDERED(g_async_queue_timeout_pop, (GAsyncQueue * queue, guint64 time), nullptr, queue, queue, time)
ORDERED(g_cond_wait, (GCond * cond, GMutex* mutex), mutex, mutex, cond, mutex)
ORDERED(g_cond_wait_until, (GCond * cond, GMutex* mutex, gint64 end), mutex, mutex, cond, mutex,
        end)
ORDERED(gst_atomic_queue_push, (GstAtomicQueue * queue, gpointer data), queue, nullptr, queue, data)
ORDERED(gst_atomic_queue_pop, (GstAtomicQueue * queue), nullptr, queue, queue)

// Whoever lets go last frees it, inside the call.
extern "C" __attribute__((visibility("default"))) void gst_mini_object_unref(
    GstMiniObject* object) {
  static const auto kReal =
      reinterpret_cast<decltype(&gst_mini_object_unref)>(dlsym(RTLD_NEXT, "gst_mini_object_unref"));
  __tsan_release(object);
  __tsan_acquire(object);
  kReal(object);
}
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)
