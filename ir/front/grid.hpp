#pragma once

#include "variate/ir/front/value.hpp"

namespace variate {

/// The invocation's place in the whole launch.
Value<u64> global_index(SourceLine where = SourceLine::here());
Value<u32> workgroup_index(SourceLine where = SourceLine::here());
/// The invocation's place in its workgroup.
Value<u32> local_index(SourceLine where = SourceLine::here());
int workgroup_size(SourceLine where = SourceLine::here());

}  // namespace variate
