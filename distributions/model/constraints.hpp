#pragma once

#include <functional>
#include <string>
#include <vector>

#include "variate/ir/front/value.hpp"

namespace variate {

namespace sampling {

struct Constraint {
  Value<bool> holds;
  std::string message;
  bool depends_on_dtype = false;
  std::vector<Value<double>> figures = {};
};

}  // namespace sampling

/// Collects what a distribution's `constrain` asks of its parameters, beyond their ranges. The host
/// evaluates the conditions for numbers and Arrays, and throws an InputError with the message of
/// the first that fails. A kernel evaluates them for tensors and Values, and stores a marker.
///
/// In a message, `{low}` stands for the parameter of that name, `{dtype}` for the output's dtype,
/// `{real}` for the one that the sampler computes in, and `{0}`, `{1}` for the figures.
class AnyConstraints {
 public:
  /// Computes the numbers for `{0}`, `{1}`. Only the host calls it, so it may always use doubles.
  using Figures = std::function<std::vector<Value<double>>()>;

  /// Internal.
  AnyConstraints(DType dtype, bool is_on_host, std::vector<sampling::Constraint>& collected)
      : dtype_(dtype), is_on_host_(is_on_host), collected_(&collected) {}

  DType dtype() const { return dtype_; }
  /// Whether the host evaluates them. It reads a list of weights as its length.
  bool is_on_host() const { return is_on_host_; }

  /// Requires `holds` to be true. The message should name the problem and its cure.
  void require(const Operand<bool>& holds, std::string message, const Figures& figures = {}) const;

  /// As `require`, for a limit of the dtype. The message gains the name of a wider dtype that would
  /// do, or else says that there is none.
  void require_of_dtype(const Operand<bool>& holds, std::string message,
                        const Figures& figures = {}) const;

  /// Requires the dtype to hold `extreme`, a bound on the values' magnitude. Only the host checks
  /// it, since a kernel marks each value that does overflow.
  void require_reach(const std::function<Value<double>()>& extreme) const;

 private:
  DType dtype_;
  bool is_on_host_;
  std::vector<sampling::Constraint>* collected_;
};

/// Constraints for a sampler that computes in `Real`, as with `Draws`.
template <std::floating_point Real>
class Constraints : public AnyConstraints {
 public:
  explicit Constraints(const AnyConstraints& constraints) : AnyConstraints(constraints) {}
};

}  // namespace variate
