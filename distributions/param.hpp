#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <variant>

#include "variate/distributions/discrete_pick.hpp"

namespace variate {

class Weights;

/// A number on the host. It holds every f64, i64 and u64 exactly.
using Number = long double;

/// A way in which a sampler reads a parameter. Numbers are put in these forms on the host, so that
/// a kernel needs no f64 to honour an f64 parameter.
struct ParamForm {
  enum class Kind : u8 { nearest, ceiling, fraction, table };

  Kind kind;
  DType dtype;
  /// For a table.
  DiscreteMethod method = DiscreteMethod::alias;

  auto operator<=>(const ParamForm&) const = default;
};

/// A parameter in one form, inside a kernel.
using ParamInput = std::variant<AnyValue, DiscreteTable>;

/// A new parameter of the kernel being traced.
ParamInput declare_input(std::string_view name, ParamForm form);

/// A parameter of a distribution: a number, a comptime number, or inside a kernel a Value. Which of
/// these it is changes what is compiled, and never a value.
class Param {
 public:
  using Reader = std::function<ParamInput(ParamForm)>;

  /// Not given.
  Param() = default;

  template <class T>
    requires std::is_arithmetic_v<T>
  Param(T number) : number_(number) {}

  template <std::convertible_to<AnyOperand> Source>
  Param(const Source& source, SourceLine where = SourceLine::here())
      : value_(AnyOperand(source, where).value) {}

  /// One of a parameter's named choices, which is comptime.
  template <class Enum>
    requires std::is_enum_v<Enum>
  Param(Enum choice) : number_(static_cast<int>(choice)), is_comptime_(true) {}

  Param(const Weights& weights);
  Param(const DiscreteTable& table) : value_(table) {}

  /// A number that is compiled into the kernel, so each new one compiles a new kernel.
  static Param comptime(Number number);
  /// What a sampler is given while it is traced.
  static Param read_by(Reader reader);

  bool is_given() const { return is_on_host() || value_ || reader_; }
  bool is_on_host() const { return number_ || weights_; }
  bool has_weights() const;
  bool is_number() const { return number_.has_value(); }
  bool is_comptime() const { return is_comptime_; }
  /// While a sampler is traced, only comptime parameters have one.
  Number number(SourceLine where = SourceLine::here()) const;

  const Weights& weights() const { return *weights_; }
  u64 weight_count() const;

  /// The nearest float or double, where below twice the least normal number is 0. Or, for an
  /// integer type, a whole number's low bits.
  template <Scalar T>
    requires(is_integer(dtype_of<T>()) || std::floating_point<T>)
  Value<T> as() const {
    return Value<T>(read_value({ParamForm::Kind::nearest, dtype_of<T>()}));
  }

  /// The least such Real that is not below the parameter, for bounds.
  template <std::floating_point Real>
  Value<Real> ceiling() const {
    return Value<Real>(read_value({ParamForm::Kind::ceiling, dtype_of<Real>()}));
  }

  /// A probability times 2^63, rounded down: exact at 0 and 1, and as fine near 1 as near 0.
  Value<u64> fraction() const {
    return Value<u64>(read_value({ParamForm::Kind::fraction, DType::u64}));
  }

  /// Weights, as a table for that method. A table that was given as such keeps its own.
  DiscreteTable table(DiscreteMethod method) const;

  ParamInput read(ParamForm form) const;

 private:
  AnyValue read_value(ParamForm form) const { return std::get<AnyValue>(read(form)); }

  std::optional<Number> number_;
  std::shared_ptr<const Weights> weights_;
  std::optional<ParamInput> value_;
  Reader reader_;
  bool is_comptime_ = false;
};

}  // namespace variate
