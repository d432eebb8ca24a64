#include "variate/ir/float_mode.hpp"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace variate::ir {

#ifdef __x86_64__

// This runs on every launch, and <cfenv> would also save the x87 unit, which is far slower.
DefaultFloatMode::DefaultFloatMode() : saved_(_mm_getcsr()) {
  _mm_setcsr(_MM_MASK_MASK);
}

DefaultFloatMode::~DefaultFloatMode() {
  _mm_setcsr(saved_);
}

#else

DefaultFloatMode::DefaultFloatMode() {
  std::fegetenv(&saved_);
  std::fesetenv(FE_DFL_ENV);
}

DefaultFloatMode::~DefaultFloatMode() {
  std::fesetenv(&saved_);
}

#endif

}  // namespace variate::ir
