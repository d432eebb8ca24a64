#pragma once

#include <string_view>

namespace variate::runtime {

/// Remembers the process that loaded a driver. A forked child has none of the driver's threads, so
/// a call could wait for ever, and freeing a resource could free the parent's too.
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
