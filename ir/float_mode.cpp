#include "variate/ir/float_mode.hpp"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace variate::ir {

#ifdef __x86_64__

// This runs on every launch, and <cfenv> saves the x87 unit's whole state, which is far slower.
// That unit's control word still counts, since it rounds `long double`.
DefaultFloatMode::DefaultFloatMode() : saved_(_mm_getcsr()) {
  const unsigned short x87_default = 0x37f;
  asm volatile("fnstcw %0; fldcw %1" : "=m"(saved_x87_) : "m"(x87_default) : "memory");
  _mm_setcsr(_MM_MASK_MASK);
}

DefaultFloatMode::~DefaultFloatMode() {
  asm volatile("fldcw %0" : : "m"(saved_x87_) : "memory");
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
