#pragma once

#include <span>
#include <string_view>

#include "variate/ir/core/type.hpp"

namespace variate::ir {

/// `#` below is the instruction's immediate. evaluate.hpp defines the scalar operations.
enum class Op : u8 {
  // Leaves, which always stand in the outermost region of their function.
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
  convert,   // (x) to the instruction's type; f16 and bf16 convert only to and from f32
  bit_cast,  // (x) as the instruction's type, which has the same size

  select,     // (condition, if_true, if_false), of scalars or of whole lines
  make_line,  // (elements...)
  extract,    // element # of (line)
  lookup,     // row (u32 index, clamped to the last) of table #
  call,       // function # of (arguments...)

  read,         // the present value of (local)
  load,         // a scalar or a line of buffer #, from element (u64 index) on; any alignment
  load_shared,  // a scalar of shared array #, at (u32 index)

  local,  // declares a local that starts at (value); used only as an operand of read and write
  write,  // (local, value)
  store,  // into buffer #, from element (u64 index) on, (a scalar or a line); any alignment
  store_shared,  // into shared array #, at (u32 index), (a scalar)
  atomic,  // on an i32 or u32 of buffer #, (u64 index, value[, expected]); yields the old value
  atomic_shared,  // the same on shared array #, at a u32 index
  barrier,        // the workgroup meets, and then sees all that it stored, in buffers too
  if_,            // (condition), with two regions: then and else
  loop,           // repeats its one region until a break_
  break_,         // leaves the innermost loop; always the last of its region
};

enum class OpKind : u8 {
  leaf,
  arithmetic,  // the result has the operands' type
  comparison,  // the result is a bool
  conversion,  // the result has a type of its own
  pure,        // any other function of its operands alone
  read,        // depends on the writes and stores before it
  statement,
};

/// The scalar types that an operation takes. f16 and bf16 belong to `any` alone.
enum class Domain : u8 { any, comparable, number, integer, logical, real };

struct OpInfo {
  Op op;
  std::string_view name;
  OpKind kind;
  /// The number of operands, or -1 where it varies.
  int arity;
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

/// Whether other invocations or the host can tell that it ran.
bool has_side_effect(Op op);

bool uses_shared_array(Op op);

}  // namespace variate::ir
