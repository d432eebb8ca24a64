#include "tools/cli/input/numbers.hpp"

#include <cmath>

#include <doctest/doctest.h>

#include "tests/tools/program.hpp"
#include "tools/cli/commands/timing.hpp"
#include "tools/cli/output/format.hpp"
#include "tools/cli/output/histogram.hpp"
#include "tools/cli/output/statistics.hpp"

namespace variate::test {
namespace {

TEST_CASE("whole numbers are read exactly, and others as the nearest double") {
  CHECK(cli::parse_number("x", "9007199254740993") == 9007199254740993.0L);
  CHECK(cli::parse_number("x", "-9223372036854775807") == -9223372036854775807.0L);
  CHECK(cli::parse_number("x", "1.8446744073709551615e19") == 18446744073709551615.0L);
  CHECK(cli::parse_number("x", "+0.1") == Number{0.1});
  CHECK(cli::parse_number("x", "1e30") == Number{1e30});
  CHECK(cli::parse_number("x", "5e-324") == Number{5e-324});
  CHECK(cli::parse_number("x", "1e-99999999999999999999") == 0);
  CHECK(cli::parse_unsigned("x", "010") == 10);
  CHECK(cli::parse_shape("x", "2.5e3x0x100e-2") == std::vector<u64>{2500, 0, 1});
  for (const char* text : {"", ".", "e5", "1e", "1 ", " 1", "0x", "1.0000000000000000000001e8"}) {
    CHECK_THROWS_AS(cli::parse_unsigned("x", text), InputError);
  }
}

TEST_CASE("every f16 and bf16 reads back from its text, which is as short as NumPy's") {
  std::string f16_lines;
  std::string bf16_lines;
  for (u32 bits = 0; bits <= 0xffff; ++bits) {
    f16_lines.append(cli::shortest_text(f16{static_cast<u16>(bits)})) += '\n';
    bf16_lines.append(cli::shortest_text(bf16{static_cast<u16>(bits)})) += '\n';
  }
  Sandbox box;
  box.write("f16", f16_lines);
  box.write("bf16", bf16_lines);
  box.python(R"(
def digits(text):
    return len(text.split('e')[0].replace('.', '').strip('-0\n'))
every = np.arange(65536, dtype='u2')
halves = every.view('f2')
for route in ('f4', 'f8'):
    assert np.array_equal(np.loadtxt('f16', route).astype('f2'), halves, equal_nan=True)
for text, half in zip(open('f16'), halves[:0x7c00]):
    assert digits(text) <= digits(np.format_float_scientific(half)), text
bits = np.loadtxt('bf16', 'f4').view('u4')
is_number = every & 0x7fff <= 0x7f80
assert np.array_equal((bits + 0x7fff + (bits >> 16 & 1) >> 16)[is_number], every[is_number])
assert max(map(digits, open('bf16'))) == 4
)");
}

/// Of `low` and `high` in turn, added in two uneven pieces.
template <class T>
void check_moments(T low, T high) {
  std::vector<T> values(10'002, low);
  for (std::size_t k = 1; k < values.size(); k += 2) {
    values[k] = high;
  }
  cli::Statistics statistics(values.size());
  for (const std::span<T> piece : {std::span(values).first(78), std::span(values).subspan(78)}) {
    statistics.add({dtype_of<T>(), std::as_bytes(piece).data(), piece.size()});
  }
  const cli::Moments& moments = statistics.moments();
  const Number deviation = (static_cast<Number>(high) - low) / 2;
  CHECK(std::abs((moments.mean - low) / deviation - 1) < 1e-12);
  CHECK(std::abs(moments.deviation() / deviation - 1) < 1e-12);
  CHECK(moments.least == low);
  CHECK(moments.greatest == high);
}

TEST_CASE("moments hold for huge, tiny and crowded values") {
  check_moments(-1.7e308, 1.7e308);
  check_moments(5e-324, 2e-323);
  check_moments(1e15, 1e15 + 0.25);
  check_moments(-3e38F, 3e38F);
  check_moments(1e-45F, 1e-44F);
  check_moments<u64>(~u64{2}, ~u64{0});
  check_moments(std::numeric_limits<i64>::min(), std::numeric_limits<i64>::max());
  check_moments<i8>(-128, 127);
}

TEST_CASE("a histogram has bars at any magnitude") {
  for (const Number step : {1e-320L, 0.25L, 1.0L, 1e19L, 1e305L}) {
    std::vector<Number> values(1000);
    for (std::size_t k = 0; k < values.size(); ++k) {
      values[k] = step * k;
    }
    const std::string text = cli::histogram_text(values, "");
    const std::size_t top_row = text.find('\n');
    CHECK(top_row >= 30);
    CHECK(top_row < text.size());
  }
  CHECK(cli::histogram_text({2.5, 2.5}, "").empty());
}

TEST_CASE("each plain fill writes the whole buffer") {
  const Buffer<float> out = Device::open("reference").empty<float>(1001);
  for (const auto& plain_fill : cli::plain_fills(out)) {
    out.write(std::vector<float>(out.size(), 0));
    plain_fill();
    CHECK(out.read() == std::vector<float>(out.size(), 1));
  }
}

}  // namespace
}  // namespace variate::test
