#pragma once

#include <functional>
#include <vector>

#include "variate/runtime/core/device.hpp"

namespace variate::runtime {

/// The launches that some work makes, with its scratch memory. Playing them neither
/// compiles nor allocates. The work's other buffers must outlive the tape.
class Tape {
 public:
  /// Calls `work`, whose launches are compiled and noted, but not run.
  static Tape record(const std::function<void()>& work);
  /// The tape that this thread is recording, or null.
  static Tape* current();

  void add(const Device& device, const Kernel& kernel, Extent invocations,
           std::span<const Argument> arguments);
  /// For work that the host does between the launches of a synchronous device.
  void add(std::function<void()> step) { steps_.push_back(std::move(step)); }
  void keep(AnyBuffer scratch) { scratch_.push_back(std::move(scratch)); }

  void play() const;

 private:
  std::vector<std::function<void()>> steps_;
  std::vector<AnyBuffer> scratch_;
};

}  // namespace variate::runtime
