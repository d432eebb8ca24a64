#include "variate/distributions/engines/recurrence.hpp"

#include "variate/ir/front/front.hpp"

namespace variate {
namespace {

constexpr int radix = 16;
constexpr int digits = 16;
/// A digit of 0 needs no row.
constexpr int rows_per_digit = radix - 1;

void add_rows(std::vector<u32>& rows, Jumps::Polynomial unit, const Jumps::Multiply& multiply) {
  for (int place = 0; place < digits; ++place) {
    Jumps::Polynomial power = unit;
    for (int digit = 1; digit < radix; ++digit) {
      rows.insert(rows.end(), power.begin(), power.end());
      power = multiply(power, unit);
    }
    unit = power;
  }
}

/// The rows for steps, and then those for streams.
std::vector<u32> all_rows(const Jumps::Polynomial& x, const Jumps::Multiply& multiply,
                          const Jumps::Polynomial& stream) {
  std::vector<u32> rows;
  add_rows(rows, x, multiply);
  add_rows(rows, stream, multiply);
  return rows;
}

Jumps::Polynomial squared(Jumps::Polynomial x, const Jumps::Multiply& multiply, int times) {
  for (int k = 0; k < times; ++k) {
    x = multiply(x, x);
  }
  return x;
}

}  // namespace

std::vector<Value<u32>> NarrowRecurrence::take(EngineState& state, int count) const {
  std::vector<Value<u32>> words(count);
  for (Value<u32>& word : words) {
    state = step(state);
    word = output(state);
  }
  return words;
}

Jumps::Jumps(std::string name, const Polynomial& x, const Multiply& multiply, int stream_power,
             Apply apply)
    : Jumps(std::move(name), x, multiply, squared(x, multiply, stream_power), std::move(apply)) {}

Jumps::Jumps(std::string name, const Polynomial& x, const Multiply& multiply,
             const Polynomial& stream, Apply apply)
    : name_(std::move(name)),
      table_(name_ + "_jumps", all_rows(x, multiply, stream), static_cast<int>(x.size())),
      apply_(std::move(apply)) {}

EngineState Jumps::skip_steps(const EngineState& state, Value<u64> count) const {
  return skip(state, count, 0);
}

EngineState Jumps::skip_streams(const EngineState& state, Value<u64> count) const {
  return skip(state, count, digits * rows_per_digit);
}

EngineState Jumps::skip(const EngineState& state, Value<u64> count, Value<u32> first_row) const {
  const auto body = [&](const EngineState& from, Value<u64> distance, Value<u32> lowest_row) {
    Var<EngineState> jumped(from, "jumped");
    Var<u64> rest(distance, "rest");
    Var<u32> row(lowest_row, "row");
    loop([&] {
      break_if(rest == 0);
      const Value<u32> digit = (cast<u32>(rest) % radix).named("digit");
      if_(digit != 0, [&] { jumped = apply_(jumped, table_.row(row + digit - 1)); });
      rest /= radix;
      row += rows_per_digit;
    });
    return jumped.read();
  };
  return call({name_ + "_jump", {"state", "count", "first_row"}}, body, state, count, first_row);
}

}  // namespace variate
