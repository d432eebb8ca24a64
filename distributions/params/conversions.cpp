#include "variate/distributions/params/conversions.hpp"

#include <atomic>
#include <cmath>
#include <memory>

#include "variate/distributions/params/float_limits.hpp"
#include "variate/ir/math/float_format.hpp"
#include "variate/runtime/algorithms/host_function.hpp"

namespace variate::sampling {
namespace {

using Kind = Conversion::Kind;

constexpr double two_to_63 = 0x1p63;

/// A smaller rest becomes 0, since computing it may involve subnormals, which some devices flush.
template <class Real>
constexpr Real least_rest = least_kept<Real> * 0x1p56;

/// Adding this turns f32's exponent bias into f64's.
constexpr u64 rebias = u64{1023 - 127} << 23;

Value<u64> magnitude_of_value(AnyValue value) {
  if (value.type().scalar == DType::f64) {
    const Value<u64> bits = bit_cast<u64>(value) & (~u64{0} >> 1);
    const Value<u64> rounded = (bits + ((1U << 28) - 1) + ((bits >> 29) & 1)) >> 29;
    return select((bits >> 52) == 0, 0, rounded);
  }
  const Value<u32> bits = bit_cast<u32>(cast<float>(value)) & (~0U >> 1);
  // A subnormal is its bits times 2^-149.
  const Value<u64> subnormal = cast<u64>(bit_cast<u32>(cast<float>(bits))) - (u64{149} << 23);
  return select(bits == 0, 0, select((bits >> 23) == 0, subnormal, cast<u64>(bits)) + rebias);
}

template <class Real>
Value<Real> rest_of_value(AnyValue value) {
  const DType from = value.type().scalar;
  if (bits_of(from) <= (is_float(from) ? 8 * static_cast<int>(sizeof(Real)) : 16)) {
    return 0;
  }
  const Value<Real> nearest = cast<Real>(value);
  if (is_float(from)) {
    const Value<Real> rest = cast<Real>(cast<double>(value) - cast<double>(nearest));
    using Format = ir::FloatFormat<Real>;
    const auto size = bit_cast<ir::BitsOf<Real>>(rest) & (Format::sign - 1);
    return select(size >= Format::encode(least_rest<Real>) && size < Format::infinity, rest, 0);
  }
  // `nearest` may have been rounded up past the integer's range, but half of it fits. An odd one is
  // below 2^digits, where the rest is 0 anyway.
  const Value<u64> doubled = cast<u64>(cast(from, nearest * 0.5)) * 2;
  const Value<Real> rest = cast<Real>(bit_cast<i64>(cast<u64>(value) - doubled));
  return select(abs(nearest) < std::ldexp(1.0, std::numeric_limits<Real>::digits), 0, rest);
}

/// Converts by way of the bits, since a device might flush a subnormal f32 in a cast.
Value<double> widened(Value<float> x) {
  const Value<u32> bits = bit_cast<u32>(x);
  const Value<double> tiny = cast<double>(bits & 0x7fffff) * 0x1p-149;
  return select((bits & 0x7f800000) == 0, select((bits >> 31) == 0, tiny, -tiny), cast<double>(x));
}

/// Scales a value below 1 by `rest_lift`. Only an f64 can have a rest there.
template <class Real>
AnyValue lifted(AnyValue value) {
  if (value.type().scalar != DType::f64) {
    return value;
  }
  const Value<double> x(value);
  return select(abs(cast<Real>(x)) < 1, x * rest_lift<Real>, x).any();
}

template <class Real>
Value<Real> real_of_value(AnyValue value, Kind kind) {
  using Format = ir::FloatFormat<Real>;
  using Bits = ir::BitsOf<Real>;
  if (kind == Kind::rest || kind == Kind::lifted_rest) {
    return rest_of_value<Real>(kind == Kind::rest ? value : lifted<Real>(value));
  }
  const Value<Real> nearest = cast<Real>(value);
  Value<Bits> bits = bit_cast<Bits>(nearest);
  const DType from = value.type().scalar;
  if (kind == Kind::ceiling && bits_of(from) > std::numeric_limits<Real>::digits) {
    const Value<bool> fell(ir::apply(ir::Op::lt, {cast(from, nearest), value}, SourceLine::here()));
    bits = select(fell, select(bits >= Format::sign, bits - 1, bits + 1), bits);
  }
  constexpr Bits least = Format::encode(least_kept<Real>);
  Value<Bits> instead = 0;
  if (kind == Kind::ceiling) {
    instead = select(bits != 0 && bits < Format::sign, least, instead);
  }
  return bit_cast<Real>(select((bits & static_cast<Bits>(~Format::sign)) >= least, bits, instead));
}

template <class Real>
Value<u64> fraction_of_value(AnyValue value) {
  return cast<u64>(min(cast<Real>(value), 1) * two_to_63);
}

/// 2^64 is allowed as an exclusive bound, and its low bits are 0.
template <class Real>
AnyValue low_bits_of_real(Value<Real> x) {
  return select(x < 0, bit_cast<u64>(cast<i64>(x)), select(x < 2 * two_to_63, cast<u64>(x), 0))
      .any();
}

/// An integer's low bits, also if it is given as a float, whose plain cast would saturate.
AnyValue low_bits_of_value(AnyValue value) {
  const DType from = value.type().scalar;
  if (!is_float(from)) {
    return value;
  }
  return from == DType::f64 ? low_bits_of_real(cast<double>(value))
                            : low_bits_of_real(cast<float>(value));
}

}  // namespace

HostScalar::HostScalar(Number number) : bits(ir::to_bits(static_cast<double>(number))) {
  const bool is_rounded = ir::from_bits<double>(bits) != number;
  if (is_rounded && number >= -two_to_63 && number < 2 * two_to_63 &&
      number == std::floor(number)) {
    dtype = number < 0 ? DType::i64 : DType::u64;
    bits = number < 0 ? static_cast<i64>(number) : static_cast<u64>(number);
  }
}

Number HostScalar::number() const {
  if (dtype == DType::f64) {
    return ir::from_bits<double>(bits);
  }
  return dtype == DType::i64 ? Number(static_cast<i64>(bits)) : Number(bits);
}

const runtime::HostFunction& converter(DType from, Conversion conversion) {
  // A warm fill comes here for each parameter, so it takes no lock.
  constexpr std::size_t dtypes = all_dtypes.size();
  using Slot = std::atomic<const runtime::HostFunction*>;
  static std::array<std::array<std::array<Slot, dtypes>, dtypes>, Conversion::kinds> slots;
  Slot& slot = slots[static_cast<int>(conversion.kind)][static_cast<int>(conversion.dtype)]
                    [static_cast<int>(from)];
  if (slot == nullptr) {
    auto made = std::make_unique<const runtime::HostFunction>(
        "convert", std::vector{from}, [=](auto x) { return convert_value(x[0], conversion); });
    if (const runtime::HostFunction* none = nullptr;
        slot.compare_exchange_strong(none, made.get())) {
      return *made.release();
    }
  }
  return *slot;
}

u64 convert_number(Number number, Conversion conversion) {
  const HostScalar scalar(number);
  return converter(scalar.dtype, conversion)({&scalar.bits, 1});
}

AnyValue convert_value(AnyValue value, Conversion conversion) {
  if (conversion.kind == Kind::magnitude) {
    return magnitude_of_value(value).any();
  }
  if (conversion.kind == Kind::fraction) {
    const bool is_wide = value.type().scalar == DType::f64;
    return (is_wide ? fraction_of_value<double>(value) : fraction_of_value<float>(value)).any();
  }
  if (is_integer(conversion.dtype)) {
    return cast(conversion.dtype, low_bits_of_value(value));
  }
  const DType from = value.type().scalar;
  const bool has_tiny = from == DType::f32 || from == DType::bf16;
  const AnyValue real =
      conversion.dtype == DType::f32
          ? real_of_value<float>(value, conversion.kind).any()
          : real_of_value<double>(has_tiny ? widened(cast<float>(value)).any() : value,
                                  conversion.kind)
                .any();
  return conversion.is_rest() ? ir::held(real)
                              : ir::any_differentiated_as(real, [&] { return value; });
}

}  // namespace variate::sampling
