#pragma once

#include <algorithm>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "variate/ir/core/op.hpp"
#include "variate/ir/core/options.hpp"
#include "variate/ir/core/type.hpp"
#include "variate/ir/support/error.hpp"

namespace variate::ir {

/// An instruction's index in its function, and the name of the value that it yields.
using ValueId = u32;

/// Instructions in the order in which they run. A value is visible from its definition to the end
/// of its region, nested regions included. Only locals carry values out.
using Region = std::vector<ValueId>;

struct Instruction {
  Op op = Op::constant;
  /// The result's type. For a local, the type that it holds.
  Type type = Type::none();
  std::vector<ValueId> operands;
  u64 immediate = 0;
  std::vector<Region> regions;
  /// The author's name for the value: any text, often empty, not unique.
  std::string name;
  SourceLine where;
  /// For the two atomic operations.
  Atomic atomic = Atomic::add;
  /// For a line of a buffer: its address is a multiple of `line_alignment`.
  bool is_aligned = false;
};

/// The bytes of the widest access that divides a line.
inline int line_alignment(Type line) {
  return std::gcd(line.width * size_of(line.scalar), 16);
}

/// The immediate of a select that replaces a tensor index which is out of range with one that will
/// be reported. Only the interpreter and checked kernels keep it; see passes/diagnostics.hpp.
inline constexpr u64 index_check = 1;
/// The immediate of a local that cycles through a few values; see passes/unroll_phases.hpp.
inline constexpr u64 phase_local = 1;

struct Input {
  std::string name;
  Type type;
  bool operator==(const Input&) const = default;
};

/// A kernel's body, or a function. A function is pure: it sees its inputs and the tables, and no
/// argument, buffer or index.
struct Function {
  /// Any text. Two specialisations of one function share a name.
  std::string name;
  std::vector<Input> inputs;
  std::vector<Instruction> instructions;
  Region body;
  /// What a function returns. Empty for a kernel's body.
  std::optional<ValueId> result;
  Native native = Native::none;
  /// The target has a function of this name that does the same, so the body is not printed.
  bool is_intrinsic = false;

  const Instruction& operator[](ValueId id) const { return instructions[id]; }
  Type result_type() const { return instructions[*result].type; }
  std::optional<u64> constant_bits(ValueId id) const {
    return (*this)[id].op == Op::constant ? std::optional((*this)[id].immediate) : std::nullopt;
  }
};

/// What a parameter is to a TensorView, which has a buffer, an origin, sizes and strides.
enum class Role : u8 { none, tensor, extent, stride, last_stride };

struct Parameter {
  std::string name;
  DType dtype = DType::f32;
  Access access = Access::scalar;
  Role role = Role::none;

  bool is_buffer() const { return access != Access::scalar; }
};

struct Table {
  std::string name;
  Type row;
  /// The bits of each scalar, row by row.
  std::vector<u64> bits;
  /// Where nearly all lookups fall, if that is known. It changes only the speed.
  TableRows likely = {};

  std::size_t rows() const { return bits.size() / row.width; }
  bool operator==(const Table&) const = default;
};

/// Memory that the invocations of one workgroup share. It starts with unspecified contents.
struct SharedArray {
  std::string name;
  DType dtype = DType::f32;
  u32 size = 0;
  /// For WGSL: all of the workgroup loads one element of it together.
  bool is_uniform = false;
};

/// The highest axis of the grid along which a kernel reads its index, and the line that does so.
struct GridUse {
  Axis axis = Axis::x;
  SourceLine where = {};
};

/// The length of the log. Its first word counts the others that are taken. Each record holds its
/// format's number from 1, the workgroup's index, the local index, and the words of its values.
inline constexpr u32 log_words = 1 << 18;

/// What one `print_` writes to the log: these values, for this format.
struct LogFormat {
  std::string text;
  std::vector<Type> types;
};

/// One kernel with all that it calls. In a finished program everything is used, and a function
/// comes after those that it calls.
struct Program {
  /// Lines of text for the head of the generated source.
  std::vector<std::string> notes;
  std::vector<Parameter> parameters;
  /// A back end sees one dimension. The front end divides indices to make three of it.
  int workgroup_size = 256;
  Extent workgroup_shape = 256;
  /// The first of three u32 parameters that a launch sets itself: the workgroups along each axis.
  std::optional<std::size_t> grid_parameter;
  GridUse grid_use = {};
  /// A buffer that a launch sets itself, in which the kernel stores a 1 if it noted an error.
  std::optional<std::size_t> error_parameter;
  /// A buffer that a launch sets itself, to which `print_` appends.
  std::optional<std::size_t> log_parameter;
  std::vector<LogFormat> log_formats;
  Math math = Math::exact;
  /// Whether a launch may compile a variant for the alignment and the strides of its arguments.
  bool specializes = false;
  int resident_workgroups = 1;
  std::vector<SharedArray> shared;
  std::vector<Table> tables;
  std::vector<Function> functions;
  Function kernel;
  /// The key of a built-in kernel in a bundle. Empty for all others, and after any pass.
  std::string label;

  const std::string& name() const { return kernel.name; }
  /// The name of the buffer or shared array that a load, a store or an atomic uses.
  const std::string& array_name(const Instruction& access) const {
    return uses_buffer(access.op) ? parameters[access.immediate].name
                                  : shared[access.immediate].name;
  }
  /// Whether any instruction of the kernel or of a function satisfies the predicate.
  bool contains(bool (*predicate)(const Instruction&)) const {
    const auto in = [&](const Function& each) {
      return std::ranges::any_of(each.instructions, predicate);
    };
    return in(kernel) || std::ranges::any_of(functions, in);
  }
};

}  // namespace variate::ir
