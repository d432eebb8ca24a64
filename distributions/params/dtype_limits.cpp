#include "variate/distributions/params/dtype_limits.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "variate/ir/core/bits.hpp"
#include "variate/ir/support/error.hpp"

namespace variate {
namespace {

struct Format {
  int digits;
  /// Of the least normal number.
  int min_exponent;
  double greatest;
};

Format format_of(DType dtype) {
  if (is_fp8(dtype)) {
    return dtype == DType::e4m3 ? Format{4, -6, 448} : Format{3, -14, 57344};
  }
  if (is_half(dtype)) {
    return dtype == DType::f16 ? Format{11, -14, 0x1.ffcp15} : Format{8, -126, 0x1.fep127};
  }
  return dtype == DType::f32 ? Format{24, -126, std::numeric_limits<float>::max()}
                             : Format{53, -1022, std::numeric_limits<double>::max()};
}

/// Whether its subnormals are normal in f32, where they are computed.
bool keeps_subnormals(DType dtype) {
  return dtype == DType::f16 || is_fp8(dtype);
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
      return fmt::format("use the dtype {}", dtype_text(other));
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
  const DType real = real_for(dtype);
  const Number distance = std::abs(spread.centre);
  // Near 0, `shift_and_scale` takes these steps, which are coarser than those of the floats.
  const Number step = least_positive(real) * 8;
  const bool is_near_zero = distance < step / step_at(real, 1);
  return !has_room(dtype, std::max(distance, spread.width), 0) ||
         (is_near_zero && spread.width > 0 && spread.width < 16 * step);
}

/// Whether nearly all values would round to the same float.
bool is_too_narrow(DType dtype, const Spread& spread) {
  return spread.width > 0 && spread.centre != 0 &&
         spread.width <= step_at(dtype, spread.centre) / 4;
}

bool keeps(DType dtype, const Spread& spread) {
  return !is_too_small(dtype, spread) && !is_too_narrow(dtype, spread);
}

}  // namespace

Number least_positive(DType dtype) {
  if (keeps_subnormals(dtype)) {
    const Format format = format_of(dtype);
    return std::ldexp(1.0, format.min_exponent + 1 - format.digits);
  }
  return dtype == DType::f64 ? std::numeric_limits<double>::min()
                             : std::numeric_limits<float>::min();
}

Number least_typical(DType dtype) {
  return least_positive(dtype) * (keeps_subnormals(dtype) ? 0x1p4 : 0x1p16);
}

Number greatest(DType dtype) {
  if (is_float(dtype)) {
    return format_of(dtype).greatest;
  }
  return ir::all_ones(dtype) >> (is_signed(dtype) ? 1 : 0);
}

Number ceiling_in(DType dtype, Number x) {
  const Number step = step_at(dtype, x);
  return std::ceil(x / step) * step;
}

Number least_whole(DType dtype) {
  return is_unsigned(dtype) ? 0 : -greatest_whole(dtype) - (is_signed(dtype) ? 1 : 0);
}

Number greatest_whole(DType dtype) {
  return is_float(dtype) ? u64{1} << format_of(dtype).digits : greatest(dtype);
}

void require_room(DType dtype, Number typical, Number extreme) {
  if (has_room(dtype, typical, extreme)) {
    return;
  }
  const bool overflows = extreme > greatest(dtype);
  throw InputError(fmt::format("{} cannot hold values {} {:.3g}; {}", dtype_text(dtype),
                               overflows ? "that may reach" : "as small as",
                               overflows ? extreme : typical, cure(dtype, typical, extreme)));
}

bool loses_noise(DType dtype, const Spread& spread) {
  return !keeps(dtype, spread) && keeps(DType::f64, spread);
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
  throw InputError(fmt::format("{} {}; use the dtype {}", dtype_text(dtype_), fault,
                               dtype_text(keeps(DType::f32, *lost_) ? DType::f32 : DType::f64)));
}

}  // namespace variate
