#pragma once

#include <string_view>

namespace variate::runtime {

/// The process that loaded a driver. A forked child has none of the driver's threads, and would
/// wait for them for ever. What it frees, it may free for its parent too.
class HomeProcess {
 public:
  HomeProcess();

  bool is_this() const;
  /// Throws an Error in a forked child. `driver` is as in "Vulkan".
  void check(std::string_view driver) const;

 private:
  unsigned generation_;
};

}  // namespace variate::runtime
