#include "tools/cli/format.hpp"

#include <algorithm>
#include <bit>
#include <charconv>

#include <fmt/format.h>

#include "tools/cli/half_text.hpp"
#include "variate/ir/support/error.hpp"
#include "variate/ir/support/suggest.hpp"

namespace variate::cli {
namespace {

static_assert(std::endian::native == std::endian::little, "values are written as they are stored");

/// In the order of Format.
constexpr std::array<std::string_view, 4> extensions = {".npy", ".csv", ".txt", ".bin"};
/// Room for any value and what follows it.
constexpr std::size_t max_text_length = 32;

std::string npy_descriptor(DType dtype) {
  if (dtype == DType::boolean) {
    return "|b1";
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
  } else {
    return std::to_chars(at, at + max_text_length, value).ptr;
  }
}

}  // namespace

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
