#include "variate/distributions/params/array.hpp"

#include <cmath>
#include <limits>

#include <fmt/core.h>

#include "variate/distributions/params/converted_array.hpp"
#include "variate/ir/core/bits.hpp"
#include "variate/ir/core/half.hpp"
#include "variate/ir/support/float_mode.hpp"

namespace variate {
namespace {

/// Calls `visit` with a pointer of the elements' own type.
template <class Visit>
auto with_type(const void* elements, DType dtype, const Visit& visit) {
  switch (dtype) {
    case DType::f64: return visit(static_cast<const double*>(elements));
    case DType::f32: return visit(static_cast<const float*>(elements));
    case DType::f16: return visit(static_cast<const f16*>(elements));
    case DType::bf16: return visit(static_cast<const bf16*>(elements));
    case DType::e4m3: return visit(static_cast<const e4m3*>(elements));
    case DType::e5m2: return visit(static_cast<const e5m2*>(elements));
    case DType::i8: return visit(static_cast<const i8*>(elements));
    case DType::i16: return visit(static_cast<const i16*>(elements));
    case DType::i32: return visit(static_cast<const i32*>(elements));
    case DType::i64: return visit(static_cast<const i64*>(elements));
    case DType::u16: return visit(static_cast<const u16*>(elements));
    case DType::u32: return visit(static_cast<const u32*>(elements));
    case DType::u64: return visit(static_cast<const u64*>(elements));
    case DType::u8:
    case DType::boolean: break;
  }
  return visit(static_cast<const u8*>(elements));
}

/// Widens the narrow floats to float, and leaves other types as they are.
template <class T>
auto arithmetic(T element) {
  if constexpr (std::is_arithmetic_v<T>) {
    return element;
  } else {
    return to_float(element);
  }
}

/// The least and the greatest element, or two NaNs. It goes in columns, which become SIMD lanes.
template <class T>
std::pair<Number, Number> extremes_of(std::span<const T> elements) {
  constexpr std::size_t columns = 16;
  std::array<decltype(arithmetic(T())), columns> least;
  least.fill(arithmetic(elements[0]));
  auto greatest = least;
  decltype(least) nans = {};
  const auto take = [&](std::size_t column, auto x) {
    least[column] = x < least[column] ? x : least[column];
    greatest[column] = x > greatest[column] ? x : greatest[column];
    nans[column] = std::isnan(x) ? x : nans[column];
  };
  for (; elements.size() >= columns; elements = elements.subspan(columns)) {
    for (std::size_t column = 0; column < columns; ++column) {
      take(column, arithmetic(elements[column]));
    }
  }
  for (const T element : elements) {
    take(0, arithmetic(element));
  }
  if (std::ranges::any_of(nans, [](auto x) { return std::isnan(x); })) {
    return {std::numeric_limits<Number>::quiet_NaN(), std::numeric_limits<Number>::quiet_NaN()};
  }
  return {std::ranges::min(least), std::ranges::max(greatest)};
}

}  // namespace

Array Array::view(const void* elements, DType dtype, const Shape& shape) {
  Array array;
  array.adopt({std::shared_ptr<void>(), elements}, dtype, element_count(shape), shape);
  return array;
}

void Array::adopt(std::shared_ptr<const void> elements, DType dtype, u64 size, const Shape& shape) {
  if (element_count(shape) != size) {
    throw InputError(fmt::format("an array of shape {} needs {} numbers, not {}", shape_text(shape),
                                 element_count(shape), size));
  }
  const ir::DefaultFloatMode float_mode;
  contents_ = std::make_shared<Contents>(Contents{std::move(elements), dtype, size, shape,
                                                  std::make_shared<sampling::ConvertedArrays>()});
  Contents& contents = *contents_;
  if (size == 0) {
    return;
  }
  with_type(contents.elements.get(), dtype, [&](const auto* typed) {
    const std::span all(typed, size);
    std::tie(contents.least, contents.greatest) = extremes_of(all);
    contents.is_whole = !is_float(dtype) || std::ranges::all_of(all, [](auto element) {
      return arithmetic(element) == std::floor(arithmetic(element));
    });
  });
}

Number Array::operator[](u64 place) const {
  return with_type(contents_->elements.get(), dtype(),
                   [&](const auto* typed) -> Number { return arithmetic(typed[place]); });
}

void Array::read(u64 first, std::span<Number> numbers) const {
  with_type(contents_->elements.get(), dtype(), [&](const auto* typed) {
    std::ranges::transform(std::span(typed + first, numbers.size()), numbers.begin(),
                           [](auto element) -> Number { return arithmetic(element); });
  });
}

void Array::read_bits(u64 first, std::span<u64> bits) const {
  with_type(contents_->elements.get(), dtype(), [&](const auto* typed) {
    std::ranges::transform(std::span(typed + first, bits.size()), bits.begin(),
                           [](auto element) { return ir::to_bits(element); });
  });
}

}  // namespace variate
