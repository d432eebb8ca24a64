#include <algorithm>
#include <numeric>
#include <thread>

#include <doctest/doctest.h>

#include "tests/runtime/conformance/every_device.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/runtime/core/tensor.hpp"

namespace variate {
namespace {

using test::on_every_device;

template <class T>
std::vector<T> counting(std::size_t size, T first = 0) {
  std::vector<T> values(size);
  std::iota(values.begin(), values.end(), first);
  return values;
}

TEST_CASE("a loop may break on a reduction") {
  const Kernel kernel({.name = "halvings", .workgroup_size = 48}, [](InOut<float> x) {
    Var<float> own(x[global_index()]);
    loop([&] {
      break_if(workgroup_reduce(own.read(), [](auto a, auto b) { return max(a, b); }) < 1);
      own *= 0.5;
    });
    x[global_index()] = own;
  });
  on_every_device([&](const Device& device) {
    const Buffer<float> x = device.upload(counting<float>(96));
    device.launch(kernel, 96, x);
    CHECK(x.read()[47] == 47.0F / 64);
    CHECK(x.read()[48] == 48.0F / 128);
  });
}

TEST_CASE("a loop may break on a shared flag between barriers") {
  const Kernel kernel({.name = "turns", .workgroup_size = 40}, [](Out<u32> turns) {
    const Shared<u32> goes_on("goes_on", 1);
    Var<u32> turn(0);
    loop([&] {
      if_(local_index() == 0, [&] { goes_on[0] = 0; });
      barrier();
      if_(turn < cast<u32>(global_index()), [&] { goes_on[0].atomic(Atomic::bit_or, 1); });
      barrier();
      const Value<u32> flag = goes_on[0];
      barrier();
      break_if(flag == 0);
      turn += 1;
    });
    turns[global_index()] = turn;
  });
  on_every_device([&](const Device& device) {
    const Buffer<u32> turns = device.empty<u32>(80);
    device.launch(kernel, 80, turns);
    CHECK(turns.read()[0] == 39);
    CHECK(turns.read()[40] == 79);
  });
}

TEST_CASE("reductions and scans take turns with one shared array") {
  const Kernel kernel({.name = "sums", .workgroup_size = 1024}, [](Out<u32> out) {
    Value<u32> total = workgroup_scan(Value<u32>(1), std::plus());
    for (u32 k = 1; k <= 13; ++k) {
      total = total + workgroup_reduce(local_index() * k, std::plus());
    }
    out[local_index()] = total;
  });
  for (const Device& device : {test::reference(), Device::best()}) {
    const Buffer<u32> out = device.empty<u32>(1024);
    device.launch(kernel, 1024, out);
    CHECK(out.read() == counting<u32>(1024, 1 + 91 * 512 * 1023));
  }
}

TEST_CASE("a grid of three dimensions visits each point once") {
  const Kernel kernel({.name = "points", .workgroup_size = {4, 2, 3}}, [](InOut<u32> out) {
    const Value<u64> x = global_index(Axis::x);
    const Value<u64> y = global_index(Axis::y);
    const Value<u64> z = global_index(Axis::z);
    const Value<u64> place = (z * 5 + y) * 9 + x;
    if_(x < 9 && y < 5 && z < 7, [&] { out[place].atomic(Atomic::add, cast<u32>(place)); });
  });
  on_every_device([&](const Device& device) {
    const Buffer<u32> out = device.empty<u32>(315);
    out.fill(10);
    device.launch(kernel, {9, 5, 7}, out);
    CHECK(out.read() == counting<u32>(315, 10));
  });
}

TEST_CASE("values and locals live across barriers, in branches and loops") {
  constexpr u32 size = 40;
  const auto body = [](In<u32> turns, Out<u64> out) {
    const Shared<u64> ring("ring", size);
    const Shared<u8> marks("marks", size);
    const Value<u32> place = local_index();
    Var<u64> held = global_index() << 32;
    marks[place] = cast<u8>(place);
    for_<u32>(0, 100, [&](Value<u32> turn) {
      break_if(turn == turns[workgroup_index()]);
      ring[place] = held;
      barrier();
      held = ring[(place + 1) % size];
      barrier();
    });
    if_(workgroup_index() == 1, [&] {
      barrier();
      held += cast<u64>(marks[size - 1 - place]);
    });
    out[global_index()] = held;
  };
  const Kernel kernel({.name = "rotate", .workgroup_size = size}, body);
  const std::vector<u32> turns = {0, 3, 41};
  std::vector<u64> expected;
  for (u64 group = 0; group < turns.size(); ++group) {
    for (u64 place = 0; place < size; ++place) {
      const u64 source = group * size + (place + turns[group]) % size;
      expected.push_back((source << 32) + (group == 1 ? size - 1 - place : 0));
    }
  }
  on_every_device([&](const Device& device) {
    const Buffer<u64> out = device.empty<u64>(expected.size());
    device.launch(kernel, out.size(), device.upload(turns), out);
    CHECK(out.read() == expected);
  });
}

TEST_CASE("what is written before a break survives it, and a barrier shows a buffer's stores") {
  constexpr u32 size = 37;
  const Kernel kernel({.name = "relay", .workgroup_size = size}, [](InOut<u32> out, Value<u32> n) {
    const Value<u32> place = local_index();
    const Value<bool> is_odd = place % 2 == 1;
    Var<u32> sum(0);
    Var<u32> turn(0);
    loop([&] {
      out[place] = place + turn;
      barrier();
      sum += out[size - 1 - place];
      turn += 1;
      if_(turn == n, [&] {
        barrier();
        if_(is_odd, [&] { sum += 1000; });
        break_();
      });
      barrier();
    });
    out[place] = sum;
  });
  std::vector<u32> expected(size);
  for (u32 place = 0; place < size; ++place) {
    expected[place] = 3 * (size - place) + place % 2 * 1000;
  }
  on_every_device([&](const Device& device) {
    const Buffer<u32> out = device.empty<u32>(size);
    device.launch(kernel, size, out, 3U);
    CHECK(out.read() == expected);
  });
}

TEST_CASE("reduce and scan keep their operands in order, at any workgroup size") {
  // Composes maps x -> a x + b on 16 bits, which is associative and does not commute.
  const auto compose = [](auto f, auto g) {
    return (((f >> 16) * (g >> 16)) << 16) | (((f & 0xffff) * (g >> 16) + g) & 0xffff);
  };
  for (const u32 size : {1, 37, 256}) {
    const Kernel kernel({.name = "combine", .workgroup_size = size}, [&](In<u32> in, Out<u32> out) {
      const Value<u64> i = global_index();
      const Value<u32> total = workgroup_reduce(in[i], compose);
      const Value<u32> prefix = workgroup_scan(in[i], compose);
      out.store_line(2 * i, {total, prefix});
    });
    std::vector<u32> in = counting<u32>(std::size_t{3} * size);
    for (u32& map : in) {
      map = (map * 0x9e3779b9) | 0x10000;
    }
    std::vector<u32> expected;
    for (auto group = in.begin(); group != in.end(); group += size) {
      for (u32 place = 0; place < size; ++place) {
        expected.push_back(std::accumulate(group + 1, group + size, *group, compose));
        expected.push_back(std::accumulate(group + 1, group + place + 1, *group, compose));
      }
    }
    on_every_device([&](const Device& device) {
      const Buffer<u32> out = device.empty<u32>(expected.size());
      device.launch(kernel, in.size(), device.upload(in), out);
      CHECK(out.read() == expected);
    });
  }
}

TEST_CASE("a tile is turned over in shared memory") {
  const auto body = [](In<u32> in, Out<u32> out) {
    const Value<u32> x = local_index(Axis::x);
    const Value<u32> y = local_index(Axis::y);
    const Shared<u32> tile("tile", 256);
    tile[y * 16 + x] = in[global_index(Axis::y) * 16 + cast<u64>(x)];
    barrier();
    out[global_index(Axis::y) * 16 + cast<u64>(x)] = tile[x * 16 + y];
  };
  const Kernel kernel({.name = "transpose", .workgroup_size = {16, 16}}, body);
  std::vector<u32> expected = counting<u32>(512);
  for (u32& k : expected) {
    k = k / 256 * 256 + k % 16 * 16 + k / 16 % 16;
  }
  on_every_device([&](const Device& device) {
    const Buffer<u32> out = device.empty<u32>(512);
    device.launch(kernel, {16, 32}, device.upload(counting<u32>(512)), out);
    CHECK(out.read() == expected);
  });
}

TEST_CASE("atomics lose no update") {
  const Kernel kernel("tally", [](InOut<i32> cells, InOut<u32> counts, Out<i32> replaced) {
    const Value<i32> i = cast<i32>(global_index());
    cells[0].atomic(Atomic::min, i - 5);
    cells[1].atomic(Atomic::max, 7 - i);
    cells[2].atomic(Atomic::bit_and, ~(1 << (i % 8)));
    cells[3].atomic(Atomic::bit_or, 1 << (i % 8));
    if_(i < 1000, [&] { cells[4].atomic(Atomic::bit_xor, i + 1); });
    replaced[i] = cells[5].atomic(Atomic::exchange, i);
    if_(cells[6].compare_exchange(-1, i) == -1, [&] { counts[4].atomic(Atomic::add, 1); });
    counts[5].atomic(Atomic::max, cast<u32>(i - 1));

    const Shared<u32> bins("bins", 4);
    if_(local_index() < 4, [&] { bins[local_index()] = 0; });
    barrier();
    bins[min(local_index() % 8, 3)].atomic(Atomic::add, 1);
    barrier();
    if_(local_index() < 4, [&] { counts[local_index()].atomic(Atomic::add, bins[local_index()]); });
  });
  constexpr u32 size = 1 << 15;
  on_every_device([&](const Device& device) {
    const Buffer<i32> cells = device.upload<i32>({0, -9, -1, 0, 0, -1, -1});
    const Buffer<u32> counts = device.upload(std::vector<u32>(6));
    const Buffer<i32> replaced = device.empty<i32>(size);
    device.launch(kernel, size, cells, counts, replaced);
    CHECK(cells.slice(0, 5).read() == std::vector{-5, 7, -256, 255, 1000});
    CHECK(counts.read() == std::vector<u32>{size / 8, size / 8, size / 8, 5 * size / 8, 1, ~0U});
    std::vector<i32> seen = replaced.read();
    seen.push_back(cells.read()[5]);
    std::ranges::sort(seen);
    const bool each_once = seen == counting<i32>(size + 1, -1);
    CHECK(each_once);
  });
}

TEST_CASE("tensor views follow their strides, and line views their lines") {
  const auto copy = [](const TensorView<In<i16>, 2>& from, const TensorView<Out<i16>, 2>& to) {
    const Value<u64> row = global_index(Axis::y);
    const Value<u64> column = global_index(Axis::x);
    if_(row < to.size(0) && column < to.size(1), [&] { to(row, column) = from(row, column); });
  };
  const Kernel copier({.name = "copy", .workgroup_size = {8, 8}}, copy);
  const Kernel negator("negate", [](InOut<i16> values) {
    const LineView lines(values, 4);
    const Value<u64> i = global_index();
    if_(i < lines.size(), [&] { lines.store(i, -lines[i]); });
  });
  on_every_device([&](const Device& device) {
    const Buffer<i16> source = device.upload(counting<i16>(6, 1));
    const Buffer<i16> target = device.empty<i16>(6);
    const Tensor<i16, 2> turned(source, {3, 2}, {-1, 3}, 2);
    device.launch(copier, {2, 3}, turned, Tensor<i16, 2>(target, {3, 2}));
    device.launch(negator, 1, target);
    CHECK(target.read() == std::vector<i16>{-3, -6, -2, -5, 1, 4});
    CHECK_THROWS_AS((Tensor<i16, 2>(source, {3, 2}, {-1, 3}, 1)), InputError);
    CHECK_THROWS_AS((Tensor<i16, 2>(source, {3, 3})), InputError);
  });
}

TEST_CASE("a slice is filled with a constant, and its neighbours are left alone") {
  on_every_device([&](const Device& device) {
    const Buffer<u8> bytes = device.upload(std::vector<u8>(60, 1));
    bytes.slice(3, 50).fill(7);
    std::vector<u8> expected(60, 1);
    std::fill_n(expected.begin() + 3, 50, 7);
    CHECK(bytes.read() == expected);
  });
}

Kernel add_kernel() {
  return {"add", [](InOut<u32> x, Value<u32> step) {
            const Value<u64> i = global_index();
            if_(i < x.size(), [&] { x[i] += step; });
          }};
}

TEST_CASE("a device that works in host memory borrows it") {
  const Kernel kernel = add_kernel();
  on_every_device([&](const Device& device) {
    std::vector<u32> values = counting<u32>(5000);
    const std::span<u32> middle = std::span(values).subspan(1, 4998);
    const std::string& name = device.info().name;
    if (name.starts_with("cuda") || name.starts_with("hip")) {
      CHECK_THROWS_AS(device.borrow(middle), InputError);
    } else if (name == "cpu" || name == "reference") {
      const Buffer<u32> borrowed = device.borrow(middle);
      device.launch(kernel, borrowed.size(), borrowed, 7U);
      device.synchronize();
      std::vector<u32> expected = counting<u32>(5000, 7);
      expected.front() = 0;
      expected.back() = 4999;
      CHECK(values == expected);
    }
  });
}

TEST_CASE("launches from many threads at once run one after another") {
  const Kernel kernel = add_kernel();
  for (const Device& device : test::compiled_devices()) {
    INFO(test::label(device));
    const Buffer<u32> x = device.upload(std::vector<u32>(1 << 20));
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        for (u32 step = 1; step <= 50; ++step) {
          device.launch(kernel, step % 25 == 0 ? x.size() : 512, x, step);
        }
      });
    }
    threads.clear();
    std::vector<u32> expected(x.size(), 4 * (25 + 50));
    std::fill_n(expected.begin(), 512, 4 * 1275);
    const bool lost_nothing = x.read() == expected;
    CHECK(lost_nothing);
  }
}

}  // namespace
}  // namespace variate
