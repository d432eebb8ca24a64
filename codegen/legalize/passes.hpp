#pragma once

#include "variate/codegen/legalize/legalize.hpp"

// The passes that `legalize` picks from. Each may write operations that later ones replace.
namespace variate::codegen {

/// Exchanges the values of each shuffle and ballot through shared memory, at one barrier each.
ir::Program emulate_subgroups(const ir::Program& program);

/// Holds every array of a float type that has an atomic as integers, and adds by compare-exchange.
ir::Program emulate_float_atomics(const ir::Program& program);

/// Loads and stores each line of shared memory element by element.
ir::Program split_shared_lines(const ir::Program& program);

/// Computes each round of AES from a table.
ir::Program emulate_aes(const ir::Program& program);

/// Replaces inexact fmas, divisions, square roots and conversions by correctly rounded ones.
ir::Program correct_rounding(const ir::Program& program, const FloatFaults& faults);

/// Makes operations test the bits for NaN and -0, and makes conversions to integers saturate.
ir::Program guard_special_values(const ir::Program& program, const FloatFaults& faults);

/// Leaves only i32, u32 and f32 in parameters, shared arrays and tables, and no line loaded or
/// stored. Buffers keep their bytes, and a region must have fewer than 2^32 words. A narrow value
/// anywhere else takes a whole word. With `keeps_wide_arrays`, buffers and shared arrays of 64-bit
/// elements stay as they are, in one page.
LegalProgram address_by_words(const ir::Program& program, const Placement& placement,
                              bool keeps_wide_arrays);

/// Holds each i8 and i16 in an i32, and each u8, u16, f16 and bf16 in the low bits of a u32.
ir::Program widen_narrow_values(const ir::Program& program);

/// Holds each i64 and u64 as two u32, the low one first, so a line of them doubles in length. The
/// only u64 left is a u32 that is widened to be an index.
ir::Program split_wide_integers(const ir::Program& program);

/// Builds each 32-bit mul_hi from the products of 16-bit parts.
ir::Program split_mul_hi(const ir::Program& program);

/// Rewrites each operation that SPIR-V lacks or leaves undefined on some inputs, so that every one
/// that remains is a single instruction.
ir::Program expand_to_basic_operations(const ir::Program& program);

/// WGSL lets a barrier depend on shared memory only through `workgroupUniformLoad`, which takes no
/// atomic. So each load that controls a barrier is passed through a word that is marked as uniform.
ir::Program make_loads_uniform(ir::Program program);

}  // namespace variate::codegen
