#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "variate/ir/core/program.hpp"

namespace variate::ir {

/// Internal, like all of this header: how a value depends on the variable of a derivative.
///
/// The mean of the derivative of a random value is the derivative of its mean only if the value is
/// continuous in the variable. A step that depends on the variable alone is harmless, since it lies
/// at one point. One that depends on something random too lies anywhere, and its share is lost.
struct Dependence {
  struct Fault {
    std::string_view reason;
    SourceLine where;
  };

  /// Adds the other's dependence. Returns whether that changed anything.
  bool absorb(const Dependence& other);

  /// Whether a small change of the variable changes it.
  bool moves = false;
  bool is_random = false;
  /// Why it has no unbiased derivative.
  std::optional<Fault> fault = {};
};

/// The dependence of each value of a function. Only `region` is read, and what it takes from
/// outside counts as random. `serial` is that of the variable's marks.
std::vector<Dependence> find_dependence(const Program& program, const Function& function,
                                        const Region& region, std::span<const Dependence> inputs,
                                        u64 serial);

/// Whether a mark of a variable has that serial number.
bool has_serial(const Function& function, const Instruction& mark, u64 serial);

}  // namespace variate::ir
