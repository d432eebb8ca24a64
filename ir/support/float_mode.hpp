#pragma once

#include <cfenv>

namespace variate::ir {

/// While it lives, this thread rounds to the nearest, keeps subnormals and traps on nothing,
/// whatever mode the caller had set. Then the caller's mode and its exception flags come back.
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
