#pragma once

#include <cfenv>

namespace variate::ir {

/// A scope guard that makes this thread round to nearest, keep subnormals and mask all float traps.
/// It restores the caller's mode and exception flags afterwards.
class DefaultFloatMode {
 public:
  DefaultFloatMode();
  ~DefaultFloatMode();
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;

 private:
#ifdef __x86_64__
  unsigned saved_;
  unsigned short saved_x87_ = 0;
  unsigned short saved_x87_status_ = 0;
#else
  std::fenv_t saved_;
#endif
};

}  // namespace variate::ir
