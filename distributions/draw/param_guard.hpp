#pragma once

#include "variate/distributions/model/distribution.hpp"

namespace variate::sampling {

// What a kernel does about parameters that the host could not check. Problems are bits: bit k says
// that parameter k is out of its range.

/// The parameters are each in range, but do not suit each other or the dtype.
inline constexpr u32 unsuited = 1U << 8;

struct GuardedParam {
  /// A harmless number stands in for one that is out of range.
  Param param;
  Value<u32> problems;
};

/// For parameter number `place`, in a sampler of that dtype.
GuardedParam guard_param(const Param& given, const Family& family, std::size_t place, DType dtype);

/// For a family that has constraints.
Value<bool> meets_constraints(const Family& family, const Params& params, DType dtype);

/// Replaces each of `params` that the distribution has unchecked with its guarded one, and returns
/// their problems.
Value<u32> guard_params(Params& params, const Distribution& distribution, DType dtype);

/// `unsuited` for a float that is not finite.
Value<u32> problems_of_result(AnyValue value);

/// NaN, the least signed integer, the greatest unsigned one, or false.
AnyValue mark_if(Value<bool> is_bad, AnyValue value);

/// Sets those bits in the first word of `status`, if it has one.
void report_problems(const InOut<u32>& status, Value<u32> problems);

/// For a marker that no status is told of: if `condition` holds, the device reports an error.
void note_error(Value<bool> condition, SourceLine where = SourceLine::here());

std::string describe_problems(u32 problems, const Family& family);

}  // namespace variate::sampling
