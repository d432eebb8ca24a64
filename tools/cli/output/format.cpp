#include "tools/cli/output/format.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <vector>

#include <fmt/core.h>
#include <fmt/format.h>

#include "variate/ir/core/half.hpp"
#include "variate/ir/support/error.hpp"
#include "variate/ir/support/suggest.hpp"

namespace variate::cli {
namespace {

constexpr u16 sign_bit = 0x8000;

/// The numbers that round to one positive value.
struct RoundingInterval {
  double low;
  double high;
  /// Ties go to the even value.
  bool has_ends;

  bool contains(double x) const { return has_ends ? low <= x && x <= high : low < x && x < high; }
};

template <class Half>
RoundingInterval interval_of(Half half) {
  const double value = to_float(half);
  const double gap_below = value - to_float(Half{static_cast<u16>(half.bits - 1)});
  const double above = to_float(Half{static_cast<u16>(half.bits + 1)});
  const double gap_above = std::isinf(above) ? gap_below : above - value;
  return {value - gap_below / 2, value + gap_above / 2, half.bits % 2 == 0};
}

double decimal(double digits, int exponent) {
  const std::string text = fmt::format("{:.0f}e{}", digits, exponent);
  double value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

double shortest_in(const RoundingInterval& interval, double value) {
  for (int exponent = static_cast<int>(std::floor(std::log10(value)));; --exponent) {
    const double nearest = std::nearbyint(value / std::pow(10.0, exponent));
    // At a power of two the interval is wider above, so the next decimal up may fit when the
    // nearest does not.
    for (const double digits : {nearest, nearest + 1}) {
      const double candidate = decimal(digits, exponent);
      if (interval.contains(candidate) && interval.contains(static_cast<float>(candidate))) {
        return candidate;
      }
    }
  }
}

template <class Half>
std::string work_out_text(Half half) {
  double value = to_float(half);
  if (std::isfinite(value) && value != 0) {
    const Half magnitude{static_cast<u16>(half.bits & ~sign_bit)};
    value = std::copysign(shortest_in(interval_of(magnitude), std::abs(value)), value);
  }
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

template <class Half>
std::string_view kept_text(Half half) {
  static std::vector<std::string> texts(std::size_t{1} << 16);
  std::string& text = texts[half.bits];
  if (text.empty()) {
    text = work_out_text(half);
  }
  return text;
}

static_assert(std::endian::native == std::endian::little, "values are written as they are stored");

/// In the order of Format.
constexpr std::array<std::string_view, 4> extensions = {".npy", ".csv", ".txt", ".bin"};
/// Room for any value and what follows it.
constexpr std::size_t max_text_length = 32;

std::string npy_descriptor(DType dtype) {
  if (dtype == DType::boolean) {
    return "|b1";
  }
  // As '|u1', the bits would be read back as integers without a word.
  if (is_fp8(dtype)) {
    return "|V1";
  }
  // NumPy has no bf16, so that is stored as its bits.
  const bool is_numpy_float = is_float(dtype) && dtype != DType::bf16;
  const char integer_kind = is_signed(dtype) ? 'i' : 'u';
  return fmt::format("{}{}{}", size_of(dtype) == 1 ? '|' : '<', is_numpy_float ? 'f' : integer_kind,
                     size_of(dtype));
}

/// Version 1.0: the magic string and version, a 16-bit length, and a dictionary that is padded so
/// that the values start at a multiple of 64 bytes.
std::string npy_header(DType dtype, const Shape& shape) {
  constexpr std::string_view magic("\x93NUMPY\x01\x00", 8);
  std::string dictionary =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}",
                  npy_descriptor(dtype), fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  dictionary.append(63 - (magic.size() + sizeof(u16) + dictionary.size()) % 64, ' ');
  dictionary += '\n';
  const auto length = std::bit_cast<std::array<char, 2>>(static_cast<u16>(dictionary.size()));
  return std::string(magic) + length[0] + length[1] + dictionary;
}

template <class T>
char* put_value(char* at, T value) {
  if constexpr (is_half(dtype_of<T>())) {
    return std::ranges::copy(shortest_text(value), at).out;
  } else if constexpr (is_fp8(dtype_of<T>())) {
    // The fewest digits that identify an fp8 can be 10% off, which would undo a fair rounding.
    return put_value(at, to_float(value));
  } else {
    return std::to_chars(at, at + max_text_length, value).ptr;
  }
}

}  // namespace

std::string_view shortest_text(f16 value) {
  return kept_text(value);
}

std::string_view shortest_text(bf16 value) {
  return kept_text(value);
}

Format format_of(const std::string& path, const Destination& destination) {
  for (std::size_t k = 0; k < extensions.size(); ++k) {
    if (path.ends_with(extensions[k])) {
      return static_cast<Format>(k);
    }
  }
  if (destination.kind != Destination::Kind::replaced) {
    return Format::raw;
  }
  throw InputError(fmt::format("cannot tell the format of {}; give it one of the extensions {}",
                               in_quotes(path), fmt::join(extensions, ", ")));
}

ArrayWriter::ArrayWriter(OutputFile& file, Format format, DType dtype, const Shape& shape)
    : file_(file), format_(format), row_length_(shape.size() == 1 ? 1 : shape.back()) {
  if (format == Format::npy) {
    file_.write(npy_header(dtype, shape));
  }
}

template <class T>
void ArrayWriter::write_text(std::span<const T> values) {
  const char separator = format_ == Format::csv ? ',' : ' ';
  std::vector<char> text(std::size_t{1} << 16);
  const char* const last_start = text.data() + text.size() - max_text_length;
  char* at = text.data();
  for (const T value : values) {
    at = put_value(at, value);
    column_ = column_ + 1 == row_length_ ? 0 : column_ + 1;
    *at++ = column_ == 0 ? '\n' : separator;
    if (at > last_start) {
      file_.write({text.data(), at});
      at = text.data();
    }
  }
  file_.write({text.data(), at});
}

void ArrayWriter::write(Elements elements) {
  if (format_ == Format::npy || format_ == Format::raw) {
    file_.write(elements.bytes());
  } else {
    elements.visit([this](auto values) { write_text(values); });
  }
}

}  // namespace variate::cli
