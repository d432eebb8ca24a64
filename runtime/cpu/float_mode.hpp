#pragma once

#include <cfenv>

namespace variate::runtime {

/// While it lives, this thread rounds to nearest, keeps subnormals and traps nothing. Afterwards
/// the thread has its own mode and flags again.
class DefaultFloatMode {
 public:
  DefaultFloatMode() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatMode() { std::fesetenv(&saved_); }

  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;

 private:
  std::fenv_t saved_{};
};

}  // namespace variate::runtime
