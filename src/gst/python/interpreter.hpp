#pragma once

#include <cstdint>
#include <string>

namespace vidette {

/// A user's function, through vidette.callback. It uses the process's interpreter, or starts one.
/// Failures throw with Python's traceback.
class PythonCallback {
 public:
  /// Writes a frame's RGB pixels. False if it cannot.
  using ReadPixels = bool (*)(void* context, void* target);

  PythonCallback(const std::string& file, const std::string& function);
  ~PythonCallback();
  PythonCallback(const PythonCallback&) = delete;
  PythonCallback& operator=(const PythonCallback&) = delete;

  /// "pass", "drop" or a JSON object. `readPixels` may be null.
  std::string process(const std::string& record, ReadPixels readPixels, void* context);

 private:
  void* object_ = nullptr;
};

}  // namespace vidette
