#pragma once

#include <functional>
#include <span>

#include "variate/ir/core/program.hpp"

namespace variate::ir {

/// What one kernel parameter is bound to: the bits of a scalar, or elements in host memory.
struct Binding {
  u64 bits = 0;
  void* data = nullptr;
  u64 size = 0;
};

/// Some devices take subnormal operands and results of f32 and f64 as zero. Imitating them shows
/// whether a kernel's results depend on that.
enum class Subnormals : u8 { keep, flush };

/// Runs the invocations one after another. What this computes is what the program means. An access
/// outside an array, a race, or a read of shared memory that nothing wrote, throws a KernelError.
void interpret(
    const Program& program, u64 workgroups, std::span<const Binding> bindings,
    Subnormals subnormals = Subnormals::keep,
    const std::function<void()>& between_workgroups = [] {});

}  // namespace variate::ir
