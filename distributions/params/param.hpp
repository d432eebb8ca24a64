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

/// A way in which a sampler reads a parameter. Numbers are put in these forms on the host, so that
/// a kernel needs no f64 to honour an f64 parameter.
struct ParamForm {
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

  Kind kind;
  DType dtype;
  /// For a table.
  DiscreteMethod method = DiscreteMethod::alias;

  auto operator<=>(const ParamForm&) const = default;
};

/// `lifted_rest` is the rest of x times this where the nearest Real is below 1 in magnitude, and
/// otherwise the plain rest. So no part of it that counts is too small to keep.
template <std::floating_point Real>
inline constexpr Real rest_lift = sizeof(Real) == 4 ? 0x1p120 : 0x1p1016;

/// A parameter in one form, inside a kernel.
using ParamInput = std::variant<AnyValue, DiscreteTable>;

/// A new parameter of the kernel being traced.
ParamInput declare_input(std::string_view name, ParamForm form);

}  // namespace sampling

/// A parameter of a distribution: a number, a comptime number, an Array on the host, a tensor on
/// the output's device, or inside a kernel a Value. Which of these it is changes what is compiled,
/// and never a value.
class Param {
  using ParamForm = sampling::ParamForm;
  using ParamInput = sampling::ParamInput;

 public:
  /// The entry is that of a vector.
  using Reader = std::function<ParamInput(ParamForm, const std::optional<Value<u32>>& entry)>;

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

  Param(const Array& array) : array_(array) {}
  Param(const AnyTensor& tensor);
  Param(const AnyBuffer& buffer);
  Param(const DiscreteTable& table) : value_(table) {}

  /// A number that is compiled into the kernel, so each new one compiles a new kernel.
  static Param comptime(Number number);
  /// Internal: what a sampler is given while it is traced.
  static Param read_by(Reader reader);

  bool is_given() const { return is_on_host() || tensor_ || value_ || reader_; }
  bool is_on_host() const { return number_ || array_; }
  bool is_array() const { return array_.has_value(); }
  bool is_tensor() const { return tensor_ != nullptr; }
  bool is_value() const { return value_ && std::holds_alternative<AnyValue>(*value_); }
  bool is_table() const { return value_ && !is_value(); }
  bool is_number() const { return number_.has_value(); }
  bool is_comptime() const { return is_comptime_; }
  /// While a sampler is traced, only comptime parameters have one.
  Number number(SourceLine where = SourceLine::here()) const;

  // Each of these three needs a parameter of its kind.
  const Array& array() const { return array_.value(); }
  const AnyTensor& tensor() const { return *tensor_; }
  AnyValue value() const { return std::get<AnyValue>(value_.value()); }

  /// That of an Array or a tensor, and otherwise no axis.
  const Shape& shape() const;

  /// One entry of a parameter that is a vector.
  Param operator[](Value<u32> entry) const;

  /// The nearest float or double, where below twice the least normal number is 0. Or, for an
  /// integer type, a whole number's low bits.
  template <Scalar T>
    requires(is_integer(dtype_of<T>()) || std::floating_point<T>)
  Value<T> as() const {
    return Value<T>(read_value({ParamForm::Kind::nearest, dtype_of<T>()}));
  }

  /// What `as<Real>()` leaves off, for arithmetic in twice the precision.
  template <std::floating_point Real>
  Value<Real> rest() const {
    return Value<Real>(read_value({ParamForm::Kind::rest, dtype_of<Real>()}));
  }

  /// Internal: see `sampling::rest_lift`.
  template <std::floating_point Real>
  Value<Real> lifted_rest() const {
    return Value<Real>(read_value({ParamForm::Kind::lifted_rest, dtype_of<Real>()}));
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

  /// Internal: the bits of an f32 that has f64's exponent, with no sign, for weights of any size.
  Value<u64> magnitude() const {
    return Value<u64>(read_value({ParamForm::Kind::magnitude, DType::u64}));
  }

  /// Internal: for an entry of a covariance matrix, that entry of its triangular factor.
  template <std::floating_point Real>
  Value<Real> factor() const {
    return Value<Real>(read_value({ParamForm::Kind::factor, dtype_of<Real>()}));
  }

  /// Internal: for an entry of a vector of logits, the nearest float. Where rounding would change
  /// the odds, the vector's greatest entry is subtracted first.
  Value<float> logit() const {
    return Value<float>(read_value({ParamForm::Kind::logit, DType::f32}));
  }

  /// Weights, as a table for that method. A table that was given as such keeps its own.
  DiscreteTable table(DiscreteMethod method) const;

  /// Internal.
  ParamInput read(ParamForm form) const;

 private:
  AnyValue read_value(ParamForm form) const { return std::get<AnyValue>(read(form)); }

  std::optional<Number> number_;
  std::optional<Array> array_;
  std::shared_ptr<const AnyTensor> tensor_;
  std::optional<ParamInput> value_;
  Reader reader_;
  bool is_comptime_ = false;
};

}  // namespace variate
