#pragma once

#include <optional>
#include <span>

#include "variate/ir/core/any_value.hpp"
#include "variate/ir/core/program.hpp"

namespace variate::ir {

/// Internal, like all of this header: a note to `differentiate` in the code that it reads. A mark
/// is a call of a function that returns its first argument, so it needs no opcode.
enum class Mark : u8 {
  variable,  // (x, serial): the derivative with that serial number is taken with respect to x
  fixed,     // (x): x is not random
  stand_in,  // (x, other): x has the derivative of the other
  slope,     // (x, slope): the result has the derivative of x times the slope
  opaque,    // (x): x cannot be differentiated
};

/// While one lives, this thread's marks are recorded.
class Marking {
 public:
  Marking();
  Marking(const Marking&) = delete;
  Marking& operator=(const Marking&) = delete;
  ~Marking();

  static bool is_on();
};

/// Records a mark if marking is on. Otherwise it is just the first operand.
AnyValue mark(Mark kind, std::span<const AnyValue> operands);

std::optional<Mark> mark_of(const Function& function);

}  // namespace variate::ir
