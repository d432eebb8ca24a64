#pragma once

#include <span>
#include <string_view>

#include "variate/ir/core/type.hpp"

namespace variate::ir {

/// Internal, like all of this header: the opcodes. `#` below is the instruction's immediate.
/// evaluate.hpp defines the scalar operations.
enum class Op : u8 {
  // Leaves, which always lie in the outermost region of their function.
  constant,         // the scalar whose bits are #
  argument,         // the kernel's scalar parameter #
  buffer_size,      // u64: the number of elements in the kernel's buffer parameter #
  input,            // the function's input #
  workgroup_index,  // u32
  local_index,      // u32: the invocation's place in its workgroup

  // Scalar operations, whose operands all have one type.
  add,
  sub,
  mul,
  div,
  rem,
  mul_hi,
  min,
  max,
  neg,
  abs,
  fma,
  sqrt,
  floor,
  round,
  bit_and,
  bit_or,
  bit_xor,
  bit_not,
  shl,
  shr,
  rotl,
  leading_zeros,
  popcount,
  eq,
  ne,
  lt,
  le,
  gt,
  ge,
  convert,   // (x) to the instruction's type; narrow floats convert only to and from f32
  bit_cast,  // (x) as the instruction's type, which has the same size

  select,     // (condition, if_true, if_false), of scalars or of whole lines
  make_line,  // (elements...)
  extract,    // element # of (line)
  lookup,     // row (u32 index, clamped to the last) of table #
  call,       // function # of (arguments...)
  aes_round,  // of (state, key), lines of four u32; # is 1 for the last round. See aes.hpp.

  // Within a subgroup, which is # consecutive invocations. Those that a workgroup's last subgroup
  // lacks vote false, and their values are unspecified.
  shuffle,  // (u32 value, u32 lane): the value of that lane, modulo #
  ballot,   // (condition): a u32 whose bit k is the condition of lane k

  read,         // the current value of (local)
  load,         // a scalar or a line of buffer #, from element (u64 index) on; any alignment
  load_shared,  // a scalar or a line of shared array #, from (u32 index) on

  local,  // declares a local that starts at (value); used only as an operand of read and write
  write,  // (local, value)
  store,  // into buffer #, from element (u64 index) on, (a scalar or a line); any alignment
  store_shared,   // into shared array #, from (u32 index) on, (a scalar or a line)
  atomic,         // on an element of buffer #, (u64 index, value[, expected]); yields the old value
  atomic_shared,  // the same on shared array #, at a u32 index
  barrier,        // waits for the workgroup, and orders its shared and buffer accesses
  if_,            // (condition), with two regions: then and else
  loop,           // repeats its one region until a break_
  break_,         // leaves the innermost loop; always the last of its region
};

/// The classes of instruction, as LLVM has them. Opcodes of one kind differ only in a detail, such
/// as the operator or the address space. Code that must handle every opcode switches on this.
enum class OpKind : u8 {
  constant,
  argument,
  buffer_size,
  input,
  workgroup_index,
  local_index,
  arithmetic,  // the result has the operands' type
  comparison,  // the result is a bool
  conversion,  // the result has a type of its own
  select,
  make_line,
  extract,
  lookup,
  call,
  aes_round,
  subgroup,
  read,
  load,
  local,
  write,
  store,
  atomic,
  barrier,
  control,  // if_, loop and break_
};

/// What an instruction does besides computing a result. An atomic counts as a write.
enum class Effect : u8 {
  none,
  reads_local,
  writes_local,
  reads_buffer,
  writes_buffer,
  reads_shared,
  writes_shared,
  synchronizes,
  branches
};

/// Whether the result can differ among the invocations of a workgroup.
enum class Varies : u8 { never, with_operands, always };

/// Which invocations of a workgroup must reach an instruction together.
enum class Reach : u8 { any, all };

/// The scalar types that an operation takes. Narrow floats belong to `any` alone.
enum class Domain : u8 { any, comparable, number, integer, logical, real };

struct OpInfo {
  Op op;
  std::string_view name;
  OpKind kind;
  /// The number of operands, or -1 where it varies.
  int arity;
  Effect effect;
  Varies varies;
  Reach reach;
  Domain domain = Domain::any;
  /// The infix or prefix symbol that C, HIP and WGSL share, where there is one.
  std::string_view symbol = {};
};

std::span<const OpInfo> op_table();
const OpInfo& info(Op op);

bool contains(Domain domain, DType dtype);

/// Whether `evaluate` computes it.
bool is_scalar_operation(Op op);

/// Whether it may be merged with an equal instruction, or moved wherever its operands are known.
bool is_pure(Op op);

/// Whether it is pure and has no operands.
bool is_leaf(Op op);
/// Whether it reads a local or memory, and changes nothing.
bool is_read(Op op);
/// Whether it is neither pure nor a read, so that it keeps its place in its region.
bool is_statement(Op op);
/// Whether other invocations or the host can tell that it ran.
bool has_side_effect(Op op);
bool uses_buffer(Op op);
bool uses_shared_array(Op op);

}  // namespace variate::ir
