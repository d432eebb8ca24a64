// A tiled matrix product, with no random number in it: a grid of two dimensions, shared memory,
// barriers and strided views.

#include "example.hpp"

using namespace variate;

namespace {

using InMatrix = TensorView<In<float>, 2>;
using OutMatrix = TensorView<Out<float>, 2>;

Value<float> element_or_zero(const InMatrix& matrix, Value<u64> row, Value<u64> column) {
  Var<float> element(0, "element");
  if_(row < matrix.size(0) && column < matrix.size(1), [&] { element = matrix(row, column); });
  return element;
}

Kernel product_kernel(u32 tile) {
  const auto body = [&](const InMatrix& a, const InMatrix& b, const OutMatrix& c) {
    const Shared<float> a_tile("a_tile", tile * tile);
    const Shared<float> b_tile("b_tile", tile * tile);
    const Value<u32> x = local_index(Axis::x);
    const Value<u32> y = local_index(Axis::y);
    const Value<u64> row = global_index(Axis::y);
    const Value<u64> column = global_index(Axis::x);

    Var<float> sum(0, "sum");
    for_<u64>(0, (a.size(1) + tile - 1) / tile, [&](Value<u64> step) {
      a_tile[y * tile + x] = element_or_zero(a, row, step * tile + cast<u64>(x));
      b_tile[y * tile + x] = element_or_zero(b, step * tile + cast<u64>(y), column);
      barrier();
      for_<u32>(0, tile, Unroll{4},
                [&](Value<u32> k) { sum = fma(a_tile[y * tile + k], b_tile[k * tile + x], sum); });
      barrier();
    });
    if_(row < c.size(0) && column < c.size(1), [&] { c(row, column) = sum; });
  };
  return {{"product", {"a", "b", "c"}, {tile, tile}}, body};
}

void example(const Device& device) {
  constexpr u64 rows = 37;
  constexpr u64 inner = 50;
  std::vector<float> a(rows * inner);
  for (u64 k = 0; k < a.size(); ++k) {
    a[k] = static_cast<float>(k % 17) - 8;
  }

  // A times its own transpose, which is the same buffer under other strides.
  const Buffer<float> a_buffer = device.upload(a);
  const Buffer<float> c = device.empty<float>(rows * rows);
  device.launch(product_kernel(16), {rows, rows}, Tensor<float, 2>(a_buffer, {rows, inner}),
                Tensor<float, 2>(a_buffer, {inner, rows}, {1, inner}),
                Tensor<float, 2>(c, {rows, rows}));

  std::vector<float> expected(rows * rows);
  for (u64 place = 0; place < expected.size(); ++place) {
    for (u64 k = 0; k < inner; ++k) {
      expected[place] += a[place / rows * inner + k] * a[place % rows * inner + k];
    }
  }
  expect(c.read() == expected, "the product equals the host's");
}

}  // namespace

int main(int argc, char** argv) {
  return run_example(argc, argv, example);
}
