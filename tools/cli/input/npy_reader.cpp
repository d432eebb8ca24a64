#include "tools/cli/input/npy_reader.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "tools/cli/input/numbers.hpp"
#include "variate/ir/core/type.hpp"
#include "variate/ir/support/error.hpp"
#include "variate/ir/support/suggest.hpp"

namespace variate::cli {
namespace {

struct NpyHeader {
  /// NumPy's name for the dtype, as in "<f8".
  std::string descr;
  bool is_fortran_order = false;
  std::vector<u64> shape;
};

[[noreturn]] void refuse_header(std::string_view expected) {
  throw InputError(
      fmt::format("its .npy header is damaged where {} should be; save it again", expected));
}

/// The few kinds of Python literal that a header holds.
class Literals {
 public:
  explicit Literals(std::string_view text) : rest_(text) {}

  bool take(std::string_view token) {
    skip_blanks();
    const bool is_there = rest_.starts_with(token);
    rest_.remove_prefix(is_there ? token.size() : 0);
    return is_there;
  }

  void expect(std::string_view token) {
    if (!take(token)) {
      refuse_header(fmt::format("'{}'", token));
    }
  }

  bool is_at_end() {
    skip_blanks();
    return rest_.empty();
  }

  std::string_view string() {
    const std::string_view quote = take("\"") ? "\"" : "'";
    if (quote == "'") {
      expect(quote);
    }
    const std::string_view text = rest_.substr(0, rest_.find(quote));
    rest_.remove_prefix(text.size());
    expect(quote);
    return text;
  }

  bool boolean() {
    if (take("True")) {
      return true;
    }
    expect("False");
    return false;
  }

  std::vector<u64> tuple() {
    std::vector<u64> lengths;
    expect("(");
    items(")", [&] { lengths.push_back(length()); });
    return lengths;
  }

  /// Up to `closer`, with commas between them and perhaps one after the last.
  template <class ReadItem>
  void items(std::string_view closer, const ReadItem& read_item) {
    while (!take(closer)) {
      read_item();
      if (!take(",")) {
        expect(closer);
        return;
      }
    }
  }

 private:
  u64 length() {
    skip_blanks();
    u64 value = 0;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), value);
    if (error != std::errc()) {
      refuse_header("the length of an axis");
    }
    rest_ = {end, rest_.end()};
    take("L");  // As Python 2 wrote it.
    return value;
  }

  void skip_blanks() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  std::string_view rest_;
};

/// Parses the Python dictionary at the head of a .npy file.
NpyHeader parse_npy_header(std::string_view text) {
  NpyHeader header;
  Literals literals(text);
  std::set<std::string_view> missing = {"descr", "fortran_order", "shape"};
  literals.expect("{");
  literals.items("}", [&] {
    const std::string_view key = literals.string();
    if (missing.erase(key) == 0) {
      refuse_header("one each of descr, fortran_order and shape");
    }
    literals.expect(":");
    if (key == "shape") {
      header.shape = literals.tuple();
    } else if (key == "fortran_order") {
      header.is_fortran_order = literals.boolean();
    } else if (literals.take("[")) {
      throw InputError("it holds a structured array; save one of its fields");
    } else {
      header.descr = literals.string();
    }
  });
  if (!missing.empty() || !literals.is_at_end()) {
    refuse_header(missing.empty() ? "its end" : *missing.begin());
  }
  return header;
}

constexpr std::size_t longest_header = 1 << 20;
constexpr u64 most_gibibytes = 16;
constexpr u64 values_per_read = 1 << 16;

std::string read_header_bytes(InputFile& file, std::size_t count) {
  std::string bytes = file.read(count);
  if (bytes.size() < count) {
    throw InputError("it ends inside its .npy header; save or copy it again");
  }
  return bytes;
}

NpyHeader read_header(InputFile& file) {
  const std::string version = read_header_bytes(file, 2);
  if (version[0] < 1 || version[0] > 3 || version[1] != 0) {
    throw InputError(fmt::format("its .npy version is {}.{}; save it as 1.0, 2.0 or 3.0",
                                 static_cast<u8>(version[0]), static_cast<u8>(version[1])));
  }
  std::size_t length = 0;
  int shift = 0;
  for (const char byte : read_header_bytes(file, version[0] == 1 ? 2 : 4)) {
    length |= std::size_t{static_cast<u8>(byte)} << shift;
    shift += 8;
  }
  if (length > longest_header) {
    throw InputError(
        fmt::format("its .npy header claims to be {} bytes long; save it again", length));
  }
  return parse_npy_header(read_header_bytes(file, length));
}

u64 count_of(const std::vector<u64>& shape) {
  if (shape.size() > max_rank) {
    throw InputError(fmt::format("it has {} axes; reshape it to {}", shape.size(), max_rank));
  }
  i64 count = 1;
  for (const u64 length : shape) {
    if (__builtin_mul_overflow(count, length, &count)) {
      throw InputError("the shape in its .npy header overflows 64 bits; save it again");
    }
  }
  return count;
}

/// Memory grows with what the file delivers, and not with what its header claims.
template <class T>
std::vector<T> read_values(InputFile& file, u64 count) {
  if (count > (most_gibibytes << 30) / sizeof(T)) {
    throw InputError(
        fmt::format("the {} values in its shape take more than {} GiB; fill the output in parts",
                    count, most_gibibytes));
  }
  std::vector<T> values;
  while (values.size() < count) {
    const std::size_t done = values.size();
    values.resize(done + std::min(count - done, values_per_read));
    const std::span<std::byte> room = std::as_writable_bytes(std::span(values).subspan(done));
    if (const std::size_t got = file.read_into(room); got < room.size()) {
      throw InputError(
          fmt::format("it ends after {} of the {} values in its shape; save or copy it again",
                      done + got / sizeof(T), count));
    }
  }
  if (!file.read(1).empty()) {
    throw InputError(
        fmt::format("it goes on after the {} values in its shape; save one array a file", count));
  }
  return values;
}

template <class T>
std::vector<T> in_row_major(const std::vector<T>& column_major, const std::vector<u64>& shape) {
  std::vector<T> values(column_major.size());
  for (u64 source = 0; source < values.size(); ++source) {
    u64 target = 0;
    u64 rest = source;
    for (const u64 length : shape) {
      target = target * length + rest % length;
      rest /= length;
    }
    values[target] = column_major[source];
  }
  return values;
}

/// The header does not say which machine's long double the file holds. Another machine's 128-bit
/// format reads here as numbers beyond f64's range, or as zeros with stray exponent bits.
void check_long_doubles(const std::vector<Number>& values) {
  const auto is_zero = [](const Number& x) { return x == 0; };
  const auto is_out_of_range = [](const Number& x) {
    return x != 0 && !std::isinf(x) && !(std::abs(x) >= 0x1p-1074L && std::abs(x) < 0x1p1024L);
  };
  const auto has_exponent = [](const Number& x) {
    return (std::as_bytes(std::span(&x, 1)).back() & std::byte{0x7f}) != std::byte{};
  };
  if (std::ranges::any_of(values, is_out_of_range) ||
      (std::ranges::all_of(values, is_zero) && std::ranges::any_of(values, has_exponent))) {
    throw InputError(
        "its long doubles are not numbers in f64's range, or come from another kind of machine; "
        "convert it with astype(float) where it was made");
  }
}

template <class T>
Array read_as(InputFile& file, const NpyHeader& header) {
  std::vector<T> values = read_values<T>(file, count_of(header.shape));
  if (header.descr.starts_with(std::endian::native == std::endian::little ? '>' : '<')) {
    for (T& value : values) {
      std::ranges::reverse(std::as_writable_bytes(std::span(&value, 1)));
    }
  }
  if constexpr (std::same_as<T, Number>) {
    check_long_doubles(values);
  }
  if (header.is_fortran_order) {
    values = in_row_major(values, header.shape);
  }
  const Shape shape(header.shape);
  if constexpr (std::same_as<T, Number>) {
    return exact_array(values, shape);
  } else {
    return {std::move(values), shape};
  }
}

std::string_view why_not(std::string_view code) {
  switch (code.empty() ? ' ' : code.front()) {
    case 'c': return "complex numbers; save their real parts or their magnitudes";
    case 'O': return "Python objects; convert it with astype(float)";
    case 'S':
    case 'U': return "strings; convert it with astype(float)";
    case 'M':
    case 'm': return "dates or durations; convert it with astype(float)";
    default: return "no kind of number that is known here; convert it with astype(float)";
  }
}

}  // namespace

Array read_npy(InputFile& file, std::string_view pick) {
  static const std::map<std::string, Array (*)(InputFile&, const NpyHeader&), std::less<>> readers =
      {{"b1", read_as<u8>},
       {"i1", read_as<i8>},
       {"i2", read_as<i16>},
       {"i4", read_as<i32>},
       {"i8", read_as<i64>},
       {"u1", read_as<u8>},
       {"u2", read_as<u16>},
       {"u4", read_as<u32>},
       {"u8", read_as<u64>},
       {"f2", read_as<f16>},
       {"f4", read_as<float>},
       {"f8", read_as<double>},
       {fmt::format("f{}", sizeof(Number)), read_as<Number>}};

  const NpyHeader header = read_header(file);
  std::string_view code = header.descr;
  code.remove_prefix(code.find_first_of("<>|=") == 0 ? 1 : 0);
  if (code == "u2" && (pick == "bf16" || pick == "u16")) {
    return pick == "bf16" ? read_as<bf16>(file, header) : read_as<u16>(file, header);
  }
  // With ml_dtypes, NumPy saves every kind of fp8 as "V1" or "f1", so the file does not say which.
  const bool is_raw_byte = code == "V1" || code == "f1";
  if ((is_raw_byte || code == "u1") && (pick == "e4m3" || pick == "e5m2")) {
    return pick == "e4m3" ? read_as<e4m3>(file, header) : read_as<e5m2>(file, header);
  }
  if (is_raw_byte) {
    throw InputError(fmt::format(
        "its dtype {} holds bytes of no stated format; if they are fp8 values, add ':e4m3' or "
        "':e5m2' to the file's name",
        in_quotes(header.descr)));
  }
  if (header.descr == "<u2" && !header.is_fortran_order) {
    throw InputError(
        "its dtype '<u2' holds either whole numbers or the bits of bf16 values, as 'sample --dtype "
        "bf16' writes them; add ':u16' or ':bf16' to the file's name");
  }
  if (!pick.empty()) {
    throw InputError(fmt::format(
        "it is a .npy file of {}, which is read whole; leave out {}, or save that part alone",
        in_quotes(header.descr), in_quotes(":" + std::string(pick))));
  }
  const auto reader = readers.find(code);
  if (reader == readers.end()) {
    throw InputError(fmt::format("its dtype {} is {}", in_quotes(header.descr), why_not(code)));
  }
  return reader->second(file, header);
}

}  // namespace variate::cli
