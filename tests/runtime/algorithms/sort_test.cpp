#include <cmath>
#include <numeric>

#include "tests/runtime/algorithms/arrays.hpp"
#include "variate/ir/core/half.hpp"

namespace variate::test {
namespace {

template <Scalar T>
bool comes_before(T a, T b) {
  if constexpr (is_narrow_float(dtype_of<T>())) {
    return comes_before(to_float(a), to_float(b));
  } else {
    return a < b || (!std::isnan(a) && std::isnan(b));
  }
}

/// Edges, ties and all sizes, in rows.
template <Scalar T>
struct Keys {
  Keys(u64 rows, u64 row_length) : length(row_length), values(rows * row_length) {
    Dice dice(rows + row_length);
    std::ranges::generate(values, [&] { return ir::from_bits<T>(dice.bits(dtype_of<T>())); });
  }

  /// The positions of each row's first `k`, after a stable sort.
  std::vector<i32> order(bool is_descending, u64 k) const {
    std::vector<i32> all;
    for (u64 start = 0; start < values.size(); start += length) {
      std::vector<i32> row(length);
      std::iota(row.begin(), row.end(), 0);
      const auto precedes = [&](i32 a, i32 b) {
        return comes_before(values[start + (is_descending ? b : a)],
                            values[start + (is_descending ? a : b)]);
      };
      std::ranges::sort(row,
                        [&](i32 a, i32 b) { return a < b ? !precedes(b, a) : precedes(a, b); });
      std::copy_n(row.begin(), k, std::back_inserter(all));
    }
    return all;
  }

  std::vector<T> at(const std::vector<i32>& positions, u64 k) const {
    std::vector<T> taken(positions.size());
    for (u64 place = 0; place < taken.size(); ++place) {
      taken[place] = values[place / k * length + positions[place]];
    }
    return taken;
  }

  u64 length;
  std::vector<T> values;
};

template <Scalar T>
void check_sort(const std::vector<Device>& devices, u64 rows, u64 length, bool is_descending) {
  const Keys<T> keys(rows, length);
  const std::vector<i32> order = keys.order(is_descending, length);
  for (const Device& device : devices) {
    INFO(label(device), " ", name_of(dtype_of<T>()), " ", rows, " x ", length);
    if (dtype_of<T>() != DType::f64 || device.info().has_f64) {
      const AnyTensor x(device.upload(keys.values), {rows, length});
      const AnyTensor positions = empty<i32>(device, {rows, length});
      sort(x, x, {is_descending, positions});
      check_same(read<i32>(positions), order);
      check_same(read<T>(x), keys.at(order, length));
    }
  }
}

template <Scalar T>
void check_select(const std::vector<Device>& devices, u64 rows, u64 length, u64 k, bool least) {
  const Keys<T> keys(rows, length);
  const std::vector<i32> order = keys.order(!least, k);
  for (const Device& device : devices) {
    INFO(label(device), " ", name_of(dtype_of<T>()), " ", k, " of ", rows, " x ", length);
    const AnyTensor chosen = empty<T>(device, {rows, k});
    const AnyTensor positions = empty<i32>(device, {rows, k});
    select(chosen, AnyTensor(device.upload(keys.values), {rows, length}), {least, positions});
    check_same(read<i32>(positions), order);
    check_same(read<T>(chosen), keys.at(order, k));
  }
}

TEST_CASE("sort: it is stable, with NaN last, for short rows and for long ones") {
  check_sort<float>(every_device(), 37, 21, false);
  check_sort<float>(every_device(), 2, 9001, true);
  check_sort<i64>(every_device(), 3, 500, true);
}

TEST_CASE("sort: keys of each dtype") {
  const std::vector<Device> devices = {reference()};
  for (const u64 length : {1, 300, 4200}) {
    check_sort<i8>(devices, 2, length, false);
    check_sort<u16>(devices, 2, length, true);
    check_sort<i32>(devices, 1, length, false);
    check_sort<u64>(devices, 1, length, false);
    check_sort<e4m3>(devices, 1, length, false);
    check_sort<e5m2>(devices, 1, length, true);
    check_sort<f16>(devices, 1, length, false);
    check_sort<bf16>(devices, 1, length, true);
    check_sort<double>(devices, 1, length, false);
  }
}

TEST_CASE("select: it gives the start of the sort, so the earliest of equal keys") {
  check_select<float>(every_device(), 37, 21, 3, false);
  check_select<float>(every_device(), 2, 20001, 50, false);
  // These go by groups, of which the last is padded, and most have equal first keys.
  check_select<u8>(every_device(), 2, 9001, 40, true);
  check_select<i64>(every_device(), 3, 4099, 5, false);
  const std::vector<Device> devices = {reference()};
  for (const u64 k : {1, 700, 5000, 9000}) {
    check_select<u8>(devices, 2, 9000, k, false);
    check_select<i64>(devices, 1, 9000, k, true);
  }
}

TEST_CASE("sort and select: large arrays" * doctest::test_suite("long") * doctest::skip()) {
  check_sort<float>(compiled_devices(), 1, 1'000'003, false);
  check_sort<double>(compiled_devices(), 3, 70'000, true);
  check_sort<bf16>(compiled_devices(), 200, 4096, false);
  check_sort<u32>(compiled_devices(), 9000, 33, false);
  check_select<float>(compiled_devices(), 1, 1'000'003, 50, false);
  check_select<i32>(compiled_devices(), 300, 3000, 10, true);
  check_select<f16>(compiled_devices(), 20, 50'000, 6000, true);
}

TEST_CASE("sort and select: a map gives the keys, and its other results move along") {
  const Elementwise by_remainder("by_remainder",
                                 [](Value<u32> x) { return std::pair(x % 3, cast<u64>(x) << 32); });
  for (const Device& device : every_device()) {
    INFO(label(device));
    const Buffer<u32> x = device.upload<u32>({5, 3, 4, 8, 6});
    const Buffer<u8> remainders = device.empty<u8>(5);
    const Buffer<u64> moved = device.empty<u64>(5);
    sort({remainders, moved}, by_remainder(x));
    CHECK(remainders.read() == std::vector<u8>{0, 0, 1, 2, 2});
    CHECK(moved.read() == std::vector<u64>{3UL << 32, 6UL << 32, 4UL << 32, 5UL << 32, 8UL << 32});
    select({}, by_remainder(x), {.positions = remainders.slice(0, 3)});
    CHECK(remainders.read() == std::vector<u8>{0, 3, 2, 2, 2});
  }
}

TEST_CASE("sort and select: a mistake is refused with its cure") {
  const Device device = reference();
  const Buffer<float> x = device.empty<float>(300);
  check_refused("cannot hold the positions",
                [&] { sort(x, x, {.positions = device.empty<u8>(300)}); });
  check_refused("a row of the source has 300", [&] { sort(device.empty<float>(3), x); });
  check_refused("asks for 301 elements", [&] { select(device.empty<float>(301), x); });
  check_refused("there are 0 outputs", [&] { sort({}, x); });
}

}  // namespace
}  // namespace variate::test
