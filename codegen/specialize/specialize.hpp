#pragma once

#include <span>

#include "variate/codegen/specialize/launch_divisors.hpp"

namespace variate::codegen {

/// Something that is often true of one argument, and that makes the kernel faster if it is.
struct Guess {
  enum class Kind : u8 {
    aligned,   // A buffer starts at a multiple of `number` bytes.
    multiple,  // A scalar, or a buffer's size, is a multiple of `number`.
    unit,      // A stride is 1.
  };

  Kind kind;
  std::size_t parameter;
  u64 number = 1;

  auto operator<=>(const Guess&) const = default;
};

/// The guesses that could matter to a kernel. A CPU does not mind alignment.
std::vector<Guess> guesses_for(const ir::Program& program, bool is_gpu);

/// A launch is small if it has fewer invocations than this, and so is each buffer's size and each
/// tensor's origin and length.
inline constexpr u64 small_limit = u64{1} << 31;

/// What a launch has found to be true.
struct Facts {
  std::vector<Guess> guesses;
  bool is_small = false;
  bool is_gpu = false;
};

struct SpecializedProgram {
  ir::Program program;
  /// See `divide_by_multiplying`.
  std::vector<LaunchValue> divisors;
};

/// A program with the same results on any launch of which the facts hold.
SpecializedProgram specialize(const ir::Program& program, const Facts& facts);

}  // namespace variate::codegen
