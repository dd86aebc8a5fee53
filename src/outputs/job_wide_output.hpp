#pragma once

namespace vidette {

/// An output that all inputs of a job add to, and that is finished at the job's end.
class JobWideOutput {
 public:
  virtual ~JobWideOutput() = default;

  /// Writes what is left.
  virtual void flush() = 0;
};

}  // namespace vidette
