#pragma once

#include <functional>
#include <optional>

#include "variate/ir/front/value.hpp"

namespace variate {

/// A number on the host. It holds every f64, i64 and u64 exactly.
using Number = long double;

/// A way in which a sampler reads a parameter. Numbers are put in these forms on the host, so that
/// a kernel needs no f64 to honour an f64 parameter.
struct ParamForm {
  enum class Kind : u8 { nearest, ceiling, fraction };

  Kind kind;
  DType dtype;

  auto operator<=>(const ParamForm&) const = default;
};

/// A parameter of a distribution: a number, a comptime number, or inside a kernel a Value. Which of
/// these it is changes what is compiled, and never a value.
class Param {
 public:
  using Reader = std::function<AnyValue(ParamForm)>;

  /// Not given.
  Param() = default;

  template <class T>
    requires std::is_arithmetic_v<T>
  Param(T number) : number_(number) {}

  template <std::convertible_to<AnyOperand> Source>
  Param(const Source& source, SourceLine where = SourceLine::here())
      : value_(AnyOperand(source, where).value) {}

  /// A number that is compiled into the kernel, so each new one compiles a new kernel.
  static Param comptime(Number number);
  /// What a sampler is given while it is traced.
  static Param read_by(Reader reader);

  bool is_given() const { return number_ || value_ || reader_; }
  bool is_number() const { return number_.has_value(); }
  bool is_comptime() const { return is_comptime_; }
  /// While a sampler is traced, only comptime parameters have one.
  Number number(SourceLine where = SourceLine::here()) const;

  /// The nearest Real. Below twice the least normal number, that is 0.
  template <std::floating_point Real>
  Value<Real> as() const {
    return Value<Real>(read({ParamForm::Kind::nearest, dtype_of<Real>()}));
  }

  /// The least such Real that is not below the parameter, for bounds.
  template <std::floating_point Real>
  Value<Real> ceiling() const {
    return Value<Real>(read({ParamForm::Kind::ceiling, dtype_of<Real>()}));
  }

  /// A probability times 2^63, rounded down: exact at 0 and 1, and as fine near 1 as near 0.
  Value<u64> fraction() const { return Value<u64>(read({ParamForm::Kind::fraction, DType::u64})); }

  AnyValue read(ParamForm form) const;

 private:
  std::optional<Number> number_;
  std::optional<AnyValue> value_;
  Reader reader_;
  bool is_comptime_ = false;
};

}  // namespace variate
