#pragma once

#include <memory>

namespace vidette {

template <auto Release>
struct Releaser {
  template <typename T>
  void operator()(T* pointer) const {
    Release(pointer);
  }
};

/// Owns a C library's object, or one reference to it.
template <typename T, auto Release>
using Owned = std::unique_ptr<T, Releaser<Release>>;

}  // namespace vidette
