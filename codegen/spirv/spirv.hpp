#pragma once

#include <set>
#include <string>
#include <vector>

#include "variate/codegen/legalize/floats.hpp"
#include "variate/ir/core/program.hpp"
#include "variate/ir/text/listing.hpp"

namespace variate::codegen::spirv {

/// Vulkan's execution modes for one float type, which a shader may ask for where a device has them.
struct FloatControls {
  bool preserve_special_values = false;
  bool preserve_subnormals = false;
  bool round_to_even = false;
};

/// What a shader is printed for. The defaults rely on no more than Vulkan promises.
struct Target {
  Inexact inexact_f32 = {.fma = true, .divide = true, .sqrt = true, .from_integer = true};
  Inexact inexact_f64 = inexact_f32;
  /// Code that uses no f64 itself may still be given some.
  bool has_f64 = false;
  FloatControls controls_f32 = {};
  FloatControls controls_f64 = {};
  /// Tables are read from a buffer, which is faster, instead of being embedded in the shader.
  bool tables_in_buffer = false;
};

/// One of the u64 words that a launch passes. A buffer is passed as its device address.
struct Slot {
  enum class Kind : u8 { first_workgroup, tables, scalar, address, size };

  Kind kind = Kind::scalar;
  std::size_t parameter = 0;
};

/// Every device takes 128 bytes of push constants.
inline constexpr std::size_t max_pushed_slots = 16;

struct Shader {
  /// Assembly for Vulkan 1.2, whose entry point is "main".
  std::string text;
  /// The push constants. The first is always the index of the dispatch's first workgroup. If there
  /// are too many, only that one is pushed, and then the address of an array of all of them.
  std::vector<Slot> slots;
  /// What the slot of the tables must point at, aligned to 16 bytes.
  std::vector<std::byte> tables;
  /// By their names in SPIR-V, as in "Float64". "SharedInt64Atomics" is a feature of Vulkan alone.
  std::set<std::string> capabilities;
};

Shader print_shader(const ir::Program& program, const Target& target = {},
                    ir::Tags tags = ir::Tags::off);

}  // namespace variate::codegen::spirv
