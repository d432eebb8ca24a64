#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <variant>

#include "variate/distributions/params/array.hpp"
#include "variate/distributions/params/discrete_pick.hpp"

namespace variate {

class AnyBuffer;
class AnyTensor;

namespace sampling {

/// What a sampler reads of a parameter; `Param` has a member for each kind. Numbers are converted
/// on the host, so that a kernel needs no f64 to honour an f64 parameter.
struct Conversion {
  enum class Kind : u8 {
    nearest,
    rest,
    lifted_rest,
    ceiling,
    fraction,
    magnitude,
    table,
    factor,
    logit
  };
  static constexpr int kinds = static_cast<int>(Kind::logit) + 1;

  Kind kind;
  DType dtype;
  /// For a table.
  DiscreteMethod method = DiscreteMethod::alias;

  auto operator<=>(const Conversion&) const = default;
};

/// `lifted_rest` is the rest of x times this where the nearest Real is below 1 in magnitude, and
/// otherwise the plain rest. So no part of it that counts is too small to keep.
template <std::floating_point Real>
inline constexpr Real rest_lift = sizeof(Real) == 4 ? 0x1p120 : 0x1p1016;

/// A converted parameter, inside a kernel.
using ParamInput = std::variant<AnyValue, DiscreteTable>;

/// A new parameter of the kernel being traced.
ParamInput declare_input(std::string_view name, Conversion conversion);

}  // namespace sampling

/// A parameter of a distribution: a number, a comptime number, an Array on the host, a tensor on
/// the output's device, or inside a kernel a Value. Which of these it is changes what is compiled,
/// and never a value.
class Param {
  using Conversion = sampling::Conversion;
  using ParamInput = sampling::ParamInput;

 public:
  /// Internal: loads a converted parameter, or one entry of it.
  using Reader = std::function<ParamInput(Conversion, const std::optional<Value<u32>>& entry)>;

  /// A parameter that is not given.
  Param() = default;

  template <class T>
    requires std::is_arithmetic_v<T>
  Param(T number) : source_(Constant{static_cast<Number>(number), false}) {}

  template <std::convertible_to<AnyOperand> Source>
  Param(const Source& source, SourceLine where = SourceLine::here())
      : source_(AnyOperand(source, where).value) {}

  /// One of a parameter's named choices, which is comptime.
  template <class Enum>
    requires std::is_enum_v<Enum>
  Param(Enum choice) : Param(comptime(static_cast<int>(choice))) {}

  Param(const Array& array) : source_(array) {}
  Param(const AnyTensor& tensor);
  Param(const AnyBuffer& buffer);
  Param(const DiscreteTable& table) : source_(table) {}

  /// A number that is compiled into the kernel, so each new one compiles a new kernel.
  static Param comptime(Number number);
  /// Internal: what a sampler is given while it is traced.
  static Param read_by(Reader reader);

  bool is_given() const { return !std::holds_alternative<std::monostate>(source_); }
  bool is_on_host() const { return is_number() || is_array(); }
  bool is_array() const { return std::holds_alternative<Array>(source_); }
  bool is_tensor() const { return std::holds_alternative<SharedTensor>(source_); }
  bool is_value() const { return std::holds_alternative<AnyValue>(source_); }
  bool is_table() const { return std::holds_alternative<DiscreteTable>(source_); }
  bool is_number() const { return std::holds_alternative<Constant>(source_); }
  bool is_comptime() const { return is_number() && std::get<Constant>(source_).is_comptime; }

  /// While a sampler is traced, only comptime parameters have one.
  Number number(SourceLine where = SourceLine::here()) const;

  // Each of these three needs a parameter of its kind.
  const Array& array() const { return std::get<Array>(source_); }
  const AnyTensor& tensor() const { return *std::get<SharedTensor>(source_); }
  AnyValue value() const { return std::get<AnyValue>(source_); }

  /// That of an Array or a tensor, and otherwise no axis.
  const Shape& shape() const;

  /// One entry of a parameter that is a vector.
  Param operator[](Value<u32> entry) const;

  /// The nearest float or double, where below twice the least normal number is 0. Or, for an
  /// integer type, a whole number's low bits.
  template <Scalar T>
    requires(is_integer(dtype_of<T>()) || std::floating_point<T>)
  Value<T> as() const {
    return Value<T>(read_value({Conversion::Kind::nearest, dtype_of<T>()}));
  }

  /// What `as<Real>()` leaves off, for arithmetic in twice the precision.
  template <std::floating_point Real>
  Value<Real> rest() const {
    return Value<Real>(read_value({Conversion::Kind::rest, dtype_of<Real>()}));
  }

  /// Internal: see `sampling::rest_lift`.
  template <std::floating_point Real>
  Value<Real> lifted_rest() const {
    return Value<Real>(read_value({Conversion::Kind::lifted_rest, dtype_of<Real>()}));
  }

  /// The least such Real that is not below the parameter, for bounds.
  template <std::floating_point Real>
  Value<Real> ceiling() const {
    return Value<Real>(read_value({Conversion::Kind::ceiling, dtype_of<Real>()}));
  }

  /// A probability times 2^63, rounded down: exact at 0 and 1, and as fine near 1 as near 0.
  Value<u64> fraction() const {
    return Value<u64>(read_value({Conversion::Kind::fraction, DType::u64}));
  }

  /// Internal: the bits of an f32 that has f64's exponent, with no sign, for weights of any size.
  Value<u64> magnitude() const {
    return Value<u64>(read_value({Conversion::Kind::magnitude, DType::u64}));
  }

  /// Internal: for an entry of a covariance matrix, that entry of its triangular factor.
  template <std::floating_point Real>
  Value<Real> factor() const {
    return Value<Real>(read_value({Conversion::Kind::factor, dtype_of<Real>()}));
  }

  /// Internal: for an entry of a vector of logits, the nearest float. Where rounding would change
  /// the odds, the vector's greatest entry is subtracted first.
  Value<float> logit() const {
    return Value<float>(read_value({Conversion::Kind::logit, DType::f32}));
  }

  /// Weights, as a table for that method. A table that was given as such keeps its own.
  DiscreteTable table(DiscreteMethod method) const;

  /// Internal.
  ParamInput read(Conversion conversion) const;

 private:
  struct Constant {
    Number number;
    bool is_comptime;
  };
  using SharedTensor = std::shared_ptr<const AnyTensor>;

  AnyValue read_value(Conversion conversion) const { return std::get<AnyValue>(read(conversion)); }

  std::variant<std::monostate, Constant, Array, SharedTensor, AnyValue, DiscreteTable, Reader>
      source_;
};

}  // namespace variate
