#pragma once

#include "variate/distributions/model/distribution.hpp"

namespace variate::sampling {

// A kernel's checks of the parameters that the host could not see. Their result, the problems, is a
// bit mask in which bit k says that parameter k is out of its range.

/// The problem of parameters that are each in range, but break a constraint.
inline constexpr u32 unsuited = 1U << 8;

struct GuardedParam {
  /// The parameter, or a valid stand-in if it is out of range, so that the sampler still ends.
  Param param;
  Value<u32> problems;
};

/// Checks the range of the family's parameter number `place`, for a sampler of that dtype.
GuardedParam guard_param(const Param& given, const Family& family, std::size_t place, DType dtype);

/// Whether all constraints hold. The family must have some.
Value<bool> meets_constraints(const Family& family, const Params& params, DType dtype);

/// Guards each of `params` that the host could not check, in place, and returns their problems.
Value<u32> guard_params(Params& params, const Distribution& distribution, DType dtype);

/// Gives `unsuited` for a float that is not finite, and otherwise 0.
Value<u32> problems_of_result(AnyValue value);

/// Replaces a bad value with NaN, the least signed integer, the greatest unsigned one, or false.
AnyValue mark_if(Value<bool> is_bad, AnyValue value);

/// Sets those bits in the first word of `status`, if it has one.
void report_problems(const InOut<u32>& status, Value<u32> problems);

/// Makes the device report an error if `condition` holds, where there is no status to take it.
void note_error(Value<bool> condition, SourceLine where = SourceLine::here());

std::string describe_problems(u32 problems, const Family& family);

}  // namespace variate::sampling
