#pragma once

#include "variate/ir/core/options.hpp"
#include "variate/ir/front/value.hpp"

namespace variate {

// Without an axis, each of these counts through all three, with x running fastest. For
// global_index that is workgroup by workgroup.

/// The invocation's index in the whole launch.
Value<u64> global_index(SourceLine where = SourceLine::here());
Value<u64> global_index(Axis axis, SourceLine where = SourceLine::here());

/// The index of the invocation's workgroup in the launch.
Value<u32> workgroup_index(SourceLine where = SourceLine::here());
Value<u32> workgroup_index(Axis axis, SourceLine where = SourceLine::here());

/// The invocation's index in its workgroup.
Value<u32> local_index(SourceLine where = SourceLine::here());
Value<u32> local_index(Axis axis, SourceLine where = SourceLine::here());

/// The number of workgroups that were launched along an axis.
Value<u32> workgroup_count(Axis axis, SourceLine where = SourceLine::here());

/// The number of invocations in a workgroup, which is known while tracing.
int workgroup_size(SourceLine where = SourceLine::here());
int workgroup_size(Axis axis, SourceLine where = SourceLine::here());

}  // namespace variate
