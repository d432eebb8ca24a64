#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "variate/ir/core/any_value.hpp"
#include "variate/ir/core/program.hpp"

namespace variate::ir {

/// Sees each instruction that has no regions, with its operands in the new program. Returns its
/// replacement, written with the front end, or nothing to keep it. A statement is replaced by
/// returning `AnyValue()`. The rule is not applied to what it writes itself.
using Rule = std::function<std::optional<AnyValue>(const Instruction&, std::span<const AnyValue>)>;

/// Traces the program again through `rule`, so that the result is folded, tidied and verified too.
Program rewrite(const Program& program, const Rule& rule);

/// The same, into a program that has the parameters and shared arrays of `header`. The rule must
/// replace each use of the old ones.
Program rewrite(const Program& program, const Program& header, const Rule& rule);

/// A Rule for the kernel's own instructions, which it knows by their old ids. `values` holds what
/// each earlier one has become.
using KernelRule =
    std::function<std::optional<AnyValue>(ValueId, std::span<const AnyValue> values)>;

/// A rewrite for a pass that has analysed the old kernel. It leaves the functions alone.
Program rewrite_kernel(const Program& program, const KernelRule& rule);

/// What an instruction's operands have become.
std::vector<AnyValue> operands_of(const Instruction& old, std::span<const AnyValue> values);

/// Maps each type to its replacement, which may be a line of up to twice `max_line_size`.
using TypeMap = std::function<Type(Type)>;

/// A Rule that is told the old dtype of the instruction's first operand too.
using RetypingRule =
    std::function<std::optional<AnyValue>(const Instruction&, DType, std::span<const AnyValue>)>;

/// A rewrite after which each value has the type that `map` gives for its old one. That goes for
/// the inputs of functions, and for the instructions that the rule keeps.
Program retype(const Program& program, const TypeMap& map, const RetypingRule& rule);

/// The program with no calls left.
Program inline_functions(const Program& program);

/// Inlines only the calls of the functions that are marked.
Program inline_some_functions(const Program& program, std::vector<bool> marks);

}  // namespace variate::ir
