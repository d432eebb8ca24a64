#include "variate/distributions/params/dtype_limits.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace variate {
namespace {

struct Format {
  int digits;
  /// Of the least normal number.
  int min_exponent;
};

Format format_of(DType dtype) {
  switch (dtype) {
    case DType::f16: return {11, -14};
    case DType::bf16: return {8, -126};
    case DType::f32: return {24, -126};
    default: return {53, -1022};
  }
}

bool has_room(DType dtype, Number typical, Number extreme) {
  const bool vanishes = is_float(dtype) && typical != 0 && typical < least_typical(dtype);
  return !vanishes && extreme <= greatest(dtype);
}

std::string cure(DType dtype, Number typical, Number extreme) {
  const auto wider =
      is_float(dtype) ? std::array{DType::f32, DType::f64} : std::array{DType::i32, DType::i64};
  for (const DType other : wider) {
    if (has_room(other, typical, extreme)) {
      return fmt::format("use the dtype {}", name_of(other));
    }
  }
  return "no dtype can, so rescale the parameters";
}

/// The distance between the floats around x.
Number step_at(DType dtype, Number x) {
  const Format format = format_of(dtype);
  const int exponent = x == 0 ? 0 : std::max(std::ilogb(x), format.min_exponent);
  return std::ldexp(Number{1}, exponent + 1 - format.digits);
}

bool is_too_small(DType dtype, const Spread& spread) {
  const DType real = size_of(dtype) == 8 ? DType::f64 : DType::f32;
  const Number distance = std::abs(spread.centre);
  // Near 0, `shift_and_scale` takes these steps, which are coarser than those of the floats.
  const Number step = least_positive(real) * 8;
  const bool is_near_zero = distance < step / step_at(real, 1);
  return !has_room(dtype, std::max(distance, spread.width), 0) ||
         (is_near_zero && spread.width > 0 && spread.width < 16 * step);
}

/// Then nearly all values round to one.
bool is_too_narrow(DType dtype, const Spread& spread) {
  return spread.width > 0 && spread.centre != 0 &&
         spread.width <= step_at(dtype, spread.centre) / 4;
}

bool keeps(DType dtype, const Spread& spread) {
  return !is_too_small(dtype, spread) && !is_too_narrow(dtype, spread);
}

}  // namespace

Number least_positive(DType dtype) {
  switch (dtype) {
    // f16's subnormals are normal in f32, where they are computed.
    case DType::f16: return 0x1p-24;
    case DType::f64: return std::numeric_limits<double>::min();
    default: return std::numeric_limits<float>::min();
  }
}

Number least_typical(DType dtype) {
  return least_positive(dtype) * (dtype == DType::f16 ? 0x1p4 : 0x1p16);
}

Number greatest(DType dtype) {
  switch (dtype) {
    case DType::f16: return 0x1.ffcp15;
    case DType::bf16: return 0x1.fep127;
    case DType::f32: return std::numeric_limits<float>::max();
    case DType::f64: return std::numeric_limits<double>::max();
    default: return static_cast<Number>(ir::all_ones(dtype) >> (is_signed(dtype) ? 1 : 0));
  }
}

Number ceiling_in(DType dtype, Number x) {
  const Number step = step_at(dtype, x);
  return std::ceil(x / step) * step;
}

bool holds_whole_number(DType dtype, Number x) {
  if (is_float(dtype)) {
    return std::abs(x) <= std::ldexp(Number{1}, format_of(dtype).digits);
  }
  return x <= greatest(dtype) && x >= (is_signed(dtype) ? -greatest(dtype) - 1 : 0);
}

void require_room(DType dtype, Number typical, Number extreme) {
  if (has_room(dtype, typical, extreme)) {
    return;
  }
  const bool overflows = extreme > greatest(dtype);
  throw InputError(fmt::format("{} cannot hold values {} {:.3g}; {}", name_of(dtype),
                               overflows ? "that may reach" : "as small as",
                               overflows ? extreme : typical, cure(dtype, typical, extreme)));
}

bool NoiseCheck::shows(const Spread& spread) {
  if (keeps(dtype_, spread)) {
    has_shown_ = has_shown_ || spread.width > 0;
  } else if (!lost_ && keeps(DType::f64, spread)) {
    lost_ = spread;
  }
  return has_shown_;
}

void NoiseCheck::require_some() const {
  if (has_shown_ || !lost_) {
    return;
  }
  const auto [centre, width] = *lost_;
  const std::string fault =
      is_too_small(dtype_, *lost_)
          ? fmt::format("cannot hold values as small as {:.3g}", width > 0 ? width : centre)
          : fmt::format("would round away noise of {:.3g} around {:.6g}", width, centre);
  throw InputError(fmt::format("{} {}; use the dtype {}", name_of(dtype_), fault,
                               keeps(DType::f32, *lost_) ? "f32" : "f64"));
}

}  // namespace variate
