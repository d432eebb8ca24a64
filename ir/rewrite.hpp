#pragma once

#include <functional>
#include <optional>
#include <span>

#include "variate/ir/any_value.hpp"
#include "variate/ir/program.hpp"

namespace variate::ir {

/// Sees each instruction that has no regions, with its operands in the new program. Returns its
/// replacement, written with the front end, or nothing to keep it. A statement is replaced by
/// returning `AnyValue()`. The rule is not applied to what it writes itself.
using Rule = std::function<std::optional<AnyValue>(const Instruction&, std::span<const AnyValue>)>;

/// Traces the program anew through `rule`, so that the result is folded, tidied and verified too.
Program rewrite(const Program& program, const Rule& rule);

/// The program with no calls left.
Program inline_functions(const Program& program);

}  // namespace variate::ir
