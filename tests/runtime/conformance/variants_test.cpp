// One kernel, launched with ever other arguments, must give the results of its general form.

#include <numeric>

#include "tests/runtime/conformance/edge_values.hpp"
#include "tests/runtime/conformance/every_device.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/runtime/core/tensor.hpp"

namespace variate::test {
namespace {

std::vector<u32> counting(std::size_t size) {
  std::vector<u32> values(size);
  std::iota(values.begin(), values.end(), 1);
  return values;
}

template <class T>
void check_division() {
  std::vector<T> numbers;
  for (const u64 bits : edge_values(dtype_of<T>())) {
    numbers.push_back(static_cast<T>(bits));
  }
  const Kernel kernel(
      {.name = "divide", .workgroup_size = 64}, [](In<T> in, Value<T> by, Out<T> out) {
        const Value<u64> i = global_index();
        return_if(i >= in.size());
        // This divisor wraps, on the host as it would in the kernel.
        const Value<T> other = by * 3 + cast<T>(in.size());
        out.store_line(4 * i, {in[i] / by, in[i] % by, (in[i] * by - 1) / by, in[i] % other});
      });
  const auto results = [&](const Device& device) {
    const Buffer<T> in = device.upload(numbers);
    const u64 each = 4 * numbers.size();
    const Buffer<T> out = device.empty<T>(each * numbers.size());
    for (std::size_t k = 0; k < numbers.size(); ++k) {
      device.launch(kernel, in.size(), in, numbers[k], out.slice(k * each, each));
    }
    return out.read();
  };
  const std::vector<T> expected = results(reference());
  on_every_device([&](const Device& device) {
    const bool is_same = results(device) == expected;
    CHECK_MESSAGE(is_same, name_of(dtype_of<T>()));
  });
}

TEST_CASE("a division by an argument is right for every edge value on both sides") {
  check_division<u32>();
  check_division<i32>();
  check_division<u64>();
  check_division<i64>();
}

TEST_CASE("a tensor's strides may change from one launch to the next") {
  const auto copy = [](const TensorView<In<u32>, 2>& from, Out<u32> to) {
    const Value<u64> row = global_index() / from.size(1);
    return_if(row >= from.size(0));
    to[global_index()] = from(row, global_index() % from.size(1));
  };
  const Kernel kernel({.name = "copy", .workgroup_size = 16}, copy);
  struct View {
    std::array<u64, 2> shape;
    std::array<i64, 2> strides;
    u64 origin;
  };
  const std::vector<View> views = {{{5, 7}, {7, 1}, 0},
                                   {{7, 5}, {1, 7}, 3},
                                   {{5, 7}, {-7, -1}, 60},
                                   {{3, 9}, {-9, 1}, 20},
                                   {{4, 1}, {0, 1}, 2},
                                   {{6, 3}, {1, 1}, 1},
                                   {{1, 9}, {i64{1} << 32 | 1, 2}, 0},
                                   {{5, 7}, {7, 1}, 1}};
  on_every_device([&](const Device& device) {
    const Buffer<u32> source = device.upload(counting(80)).slice(3, 70);
    for (const auto& [shape, strides, origin] : views) {
      std::vector<u32> expected(shape[0] * shape[1]);
      for (u64 k = 0; k < expected.size(); ++k) {
        expected[k] = 4 + origin + k / shape[1] * strides[0] + k % shape[1] * strides[1];
      }
      const Buffer<u32> out = device.empty<u32>(expected.size());
      device.launch(kernel, out.size(), Tensor<u32, 2>(source, shape, strides, origin), out);
      CHECK(out.read() == expected);
    }
  });
}

/// Copies the first eight of each row, as two lines.
Kernel row_copier() {
  return {{.name = "rows", .workgroup_size = 3}, [](In<u32> in, Value<u32> pitch, Out<u32> out) {
            for_<u32>(0, 8, 4, [&](Value<u32> column) {
              out.store_line(8 * local_index() + column,
                             in.load_line(local_index() * pitch + column, 4));
            });
          }};
}

void check_rows(const Device& device, const Kernel& kernel, u32 from, u32 pitch, u32 to) {
  std::vector<u32> expected(24);
  for (u32 k = 0; k < 24; ++k) {
    expected[k] = 1 + from + k / 8 * pitch + k % 8;
  }
  const Buffer<u32> out = device.empty<u32>(32).slice(to, 24);
  device.launch(kernel, 3, device.upload(counting(64)).slice(from, 50), pitch, out);
  CHECK(out.read() == expected);
}

TEST_CASE("lines are right whichever of a slice and a pitch is aligned") {
  const Kernel kernel = row_copier();
  on_every_device([&](const Device& device) {
    for (const auto& [from, pitch, to] : std::vector<std::array<u32, 3>>{
             {0, 8, 0}, {1, 8, 0}, {4, 10, 0}, {0, 12, 2}, {2, 8, 4}, {0, 9, 0}, {8, 0, 4}}) {
      check_rows(device, kernel, from, pitch, to);
    }
  });
}

TEST_CASE("a prepared kernel takes any arguments, and compiles nothing more") {
  int loads = 0;
  const Device device = specializing_reference([&](const ir::Program&) { ++loads; });
  const Kernel kernel = row_copier();
  device.prepare(kernel);
  for (u32 k = 0; k < 8; ++k) {
    check_rows(device, kernel, k % 2, 8 + k / 2 % 2, k / 4);
  }
  CHECK(loads == 2);
}

TEST_CASE("indices that are narrowed still wrap and compare in 64 bits") {
  const Kernel kernel({.name = "wide", .workgroup_size = 32}, [](In<u32> in, Value<u64> far,
                                                                 Out<u64> out) {
    const Value<u64> i = global_index();
    const Value<i64> below = cast<i64>(i) - 40;
    const Value<u64> big = i * in.size() * 0x4000001;
    out.store_line(10 * i, {cast<u64>(in[i + far - (far >> 3 << 3)]), cast<u64>(i - 1 < in.size()),
                            big / 3, (i << 30) >> 29, min(i - 9, in.size()), cast<u64>(below / 7),
                            cast<u64>(below < 0), cast<u64>(cast<float>(big)),
                            select(i % 2 == 0, far, i) % in.size(), (i + 0xfffffff0) >> (i & 31)});
  });
  const auto results = [&](const Device& device) {
    const Buffer<u64> out = device.empty<u64>(1280);
    const Buffer<u32> in = device.upload(counting(71));
    device.launch(kernel, 64, in, u64{5}, out.slice(0, 640));
    device.launch(kernel, 64, in, ~u64{0} - 3, out.slice(640, 640));
    return out.read();
  };
  const std::vector<u64> expected = results(reference());
  on_every_device([&](const Device& device) { CHECK(results(device) == expected); });
}

TEST_CASE("a table that a loop reads gives the same rows from shared memory") {
  const Table<u32> table("pairs", counting(140), 2);
  const Kernel kernel({.name = "chase", .workgroup_size = 48}, [&](Out<u32> out) {
    return_if(global_index() >= out.size());
    Var<u32> x(local_index());
    for_<u32>(0, local_index() % 4, [&](Value<u32>) {
      const Line<u32> row = call({"row"}, [&](Value<u32> k) { return table.row(k % 90); }, x);
      x = row[0] * 3 + row[1];
    });
    out[global_index()] = x;
  });
  std::vector<u32> expected(61);
  for (u32 k = 0; k < expected.size(); ++k) {
    expected[k] = k % 48;
    for (u32 turn = 0; turn < k % 4; ++turn) {
      expected[k] = 8 * std::min(expected[k] % 90, 69U) + 5;
    }
  }
  on_every_device([&](const Device& device) {
    const Buffer<u32> out = device.empty<u32>(expected.size());
    device.launch(kernel, out.size(), out);
    CHECK(out.read() == expected);
  });
}

}  // namespace
}  // namespace variate::test
