#include "variate/distributions/fill/plan/layout.hpp"

#include <cstring>
#include <numeric>

#include <doctest/doctest.h>

#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "variate/variate.hpp"

namespace variate {
namespace {

using doctest::Contains;

constexpr Key key{0x0123456789abcdef, 0};
/// So that every array here crosses the index 2^32.
constexpr u64 first = (u64{1} << 32) - 301;

std::vector<Device> all_devices() {
  std::vector<Device> devices = test::compiled_devices();
  devices.push_back(test::reference());
  return devices;
}

/// A part of an array, and how it lies in memory.
struct View {
  Shape shape;
  Strides strides;
  u64 origin = 0;
  Shard shard = {};
};

/// The view must get its slice of the plain fill, and nothing around it may change.
void check_view(const Device& device, const Distribution& distribution, DType dtype,
                const View& view, FillOptions options = {.first = first}) {
  const bool is_shard = !view.shard.shape.empty();
  const Shape& whole = is_shard ? view.shard.shape : view.shape;
  const test::Bytes plain = test::bytes_of(
      test::filled(Device::open("cpu"), distribution, dtype, element_count(whole), key, options));

  const u64 width = size_of(dtype);
  const AnyBuffer buffer = device.empty(dtype, 30'000);
  test::Bytes wanted(buffer.size_bytes(), std::byte{1});
  buffer.write_bytes(wanted);
  for (u64 element = 0; element < element_count(view.shape); ++element) {
    u64 place = view.origin;
    u64 index = 0;
    u64 rest = element;
    for (std::size_t axis = whole.size(); axis-- > 0; rest /= view.shape[axis]) {
      const u64 coordinate = rest % view.shape[axis];
      place += coordinate * view.strides[axis];
      index += (coordinate + (is_shard ? view.shard.origin[axis] : 0)) * row_major(whole)[axis];
    }
    std::memcpy(&wanted[place * width], &plain[index * width], width);
  }
  options.shard = view.shard;
  fill(AnyTensor(buffer, view.shape, view.strides, view.origin), distribution, key, options);
  const bool same = test::bytes_of(buffer) == wanted;
  CHECK_MESSAGE(same, test::label(distribution, dtype), " on ", device.info().name, ", shape ",
                shape_text(view.shape), ", engine ", options.engine->name);
}

const View padded_rows{{5, 1003}, {1010, 1}, 3};
const View column_shard{{3, 4999}, {4999, 1}, 0, {{7, 9001}, {2, 13}}};
const View transposed{{37, 53}, {1, 37}};

TEST_CASE("a strided output or a shard gets its slice of the plain fill, and no other byte") {
  const std::vector<View> views = {
      padded_rows,
      column_shard,
      transposed,
      {{300}, {-1}, 400},
      {{6, 200}, {-201, 1}, 2000},
      {{4, 30}, {30, 1}, 5, {{9, 30}, {3, 0}}},
      {{40, 1}, {1, 1}, 0, {{50, 7}, {9, 6}}},
      {{3, 0}, {0, 1}},
      {{}, {}, 9},
  };
  for (const Device& device : all_devices()) {
    for (const View& view : views) {
      check_view(device, Bits{}, DType::u8, view);
    }
    check_view(device, Bernoulli{0.3}, DType::boolean, column_shard);
    check_view(device, StochasticRound{0.3}, DType::e4m3, column_shard);
    check_view(device, StochasticRound{0.3}, DType::e5m2, transposed);
  }
  for (const Device& device : {Device::best(), test::reference()}) {
    for (const View& view : views) {
      check_view(device, Gamma{0.7}, DType::f32, view);
    }
    check_view(device, Normal{}, DType::f64,
               {{2, 3, 4, 5}, {1, 40, 2, 8}, 1, {{3, 5, 4, 9}, {1, 2, 0, 3}}});
    check_view(device, Normal{}, DType::bf16, column_shard,
               {.first = first, .tuning = {3, 15, 2, 7}});
  }
}

TEST_CASE("short rows and transposed outputs that are drawn in lines get the same values") {
  const std::vector<View> views = {
      {{37, 48}, {1, 37}},                          // transposed
      {{3, 5, 8, 16}, {640, 1, 80, 5}},             // channels last
      {{37, 13}, {1, 40}, 2, {{50, 64}, {7, 16}}},  // with lines cut short
      {{70, 32}, {35, 1}, 1},                       // padded rows
      {{9, 70}, {70, 1}, 0, {{20, 160}, {3, 16}}},  // a shard of columns
      {{1001}, {-2}, 2500}};
  for (const Device& device : test::compiled_devices()) {
    for (const View& view : views) {
      check_view(device, Normal{}, DType::f32, view, {.first = first + 13});
    }
    check_view(device, Bernoulli{.p = 0.3}, DType::boolean, views[0], {});
    check_view(device, Poisson{.lam = 30}, DType::i16, views[2], {});
    check_view(device, Uniform{}, DType::bf16, views[4], {.engine = "threefry4x64_20"});
  }
}

TEST_CASE("a transposed output whose rows start anywhere in a block gets the same values") {
  const View tall{{37, 131}, {1, 37}};
  const View channels_last{{2, 3, 31, 31}, {2883, 1, 93, 3}};
  for (const Device& device : test::compiled_devices()) {
    check_view(device, Normal{}, DType::f32, tall);
    check_view(device, Normal{}, DType::f32, channels_last);
    check_view(device, Uniform{}, DType::bf16, tall, {.engine = "threefry4x64_20"});
    check_view(device, Bits{}, DType::u8, tall);
    check_view(device, Bits{}, DType::u64, tall);
    check_view(device, Integers{0, 3'000'000'000}, DType::u32, tall);
  }
}

TEST_CASE("a GPU takes more turns as a fill grows, and each size gets the same values") {
  const u64 most = (u64{1} << 22) + 77;
  const Gamma gamma{0.7};
  const test::Bytes wanted =
      test::bytes_of(test::filled(Device::open("cpu"), gamma, DType::f32, most, key, {}));
  for (const Device& device : test::compiled_devices()) {
    for (const u64 size : {u64{1000}, most / 4, most}) {
      const test::Bytes got =
          test::bytes_of(test::filled(device, gamma, DType::f32, size, key, {}));
      CHECK_MESSAGE(std::ranges::equal(got, std::span(wanted).first(got.size())), size, " on ",
                    device.info().name);
    }
  }
}

TEST_CASE("lines that span rows, or run across them, read each element's own parameter and key") {
  const auto filled = [](const Device& device, const Shape& shape, const Strides& strides,
                         bool has_keys) {
    std::vector<float> counts(element_count(shape));
    std::iota(counts.begin(), counts.end(), 1);
    const Buffer<float> numbers = device.upload(counts);
    const Normal normal{.loc = AnyTensor(numbers, {shape[0], 1}),
                        .scale = AnyTensor(numbers, {shape[1]})};
    const AnyTensor out(device.empty<float>(counts.size()), shape, strides);
    if (has_keys) {
      std::vector<Key> keys(shape[0]);
      std::ranges::transform(keys, counts, keys.begin(),
                             [](Key, float k) { return Key{7, static_cast<u64>(k)}; });
      fill(out, normal, DeviceKeys(device, keys));
    } else {
      fill(out, normal, key);
    }
    return test::bytes_of(out.buffer());
  };
  for (const Device& device : test::compiled_devices()) {
    INFO(test::label(device));
    for (const auto& [shape, strides, has_keys] :
         {std::tuple<Shape, Strides, bool>{{301, 3}, {3, 1}, false},
          {{40, 12}, {12, 1}, true},
          {{40, 12}, {1, 40}, true}}) {
      CHECK(filled(device, shape, strides, has_keys) ==
            filled(test::reference(), shape, strides, has_keys));
    }
  }
}

TEST_CASE("every kind of engine fills strided outputs and shards, but for mtgp32") {
  for (const char* name :
       {"xorwow", "mrg32k3a", "threefry4x64_20", "scrambled_sobol32", "sobol64"}) {
    for (const View& view : {column_shard, transposed}) {
      check_view(Device::best(), Uniform{}, DType::f16, view,
                 {.first = 1001, .engine = name, .dimensions = 53});
    }
  }
  const FillOptions options{.engine = "mtgp32"};
  check_view(Device::best(), Bits{}, DType::u32, {{4, 30}, {30, 1}, 5, {{9, 30}, {3, 0}}}, options);
  CHECK(test::input_error([&] {
          check_view(Device::best(), Bits{}, DType::u32, transposed, options);
        }).c_str() == Contains("mtgp32 cannot jump"));
}

TEST_CASE("a shard of a vast array makes only its own part") {
  const u64 side = u64{1} << 31;
  const Buffer<float> out = Device::best().empty<float>(400);
  fill(AnyTensor(out, {2, 200}), Normal{}, key, {.shard = {{side, side}, {side - 2, 77}}});
  const AnyBuffer row = test::filled(Device::best(), Normal{}, DType::f32, 200, key,
                                     {.first = (side - 1) * side + 77});
  CHECK(test::bytes_of(out.slice(200, 200)) == test::bytes_of(row));
}

TEST_CASE("a layout that is cut into boxes keeps each element once") {
  const Shape shape = {5, 7, 3};
  const Strides strides = {-1, 15, 5};
  const sampling::Layout layout = sampling::make_layout({shape, strides, 4}, Bits{}, nullptr, {});
  std::vector<u64> indices;
  runtime::for_each_box(layout, 1, [&](const sampling::Layout& box) {
    const u64 index = box.starts[sampling::index_cursor];
    CHECK(box.starts[sampling::out_cursor] == 4 - index / 21 + index % 21 * 5);
    indices.push_back(index);
  });
  std::vector<u64> wanted(element_count(shape));
  std::iota(wanted.begin(), wanted.end(), 0);
  CHECK(indices == wanted);
}

TEST_CASE("with a key for each row, a row's values do not depend on its place") {
  const std::vector<Key> keys = {{1, 2}, {3, ~u64{0}}, {1, 2}};
  for (const Device& device : all_devices()) {
    for (const u64 length : {u64{5}, u64{600}}) {
      const AnyBuffer out = device.empty(DType::u16, 3 * length);
      fill(AnyTensor(out, {3, length}), Bits{}, DeviceKeys(device, keys));
      for (u64 row = 0; row < keys.size(); ++row) {
        CHECK(
            test::bytes_of(out.slice(row * length, length)) ==
            test::bytes_of(test::filled(test::reference(), Bits{}, DType::u16, length, keys[row])));
      }
    }
  }
}

TEST_CASE("a key that advances on the device gives what a Generator does") {
  for (const Device& device : all_devices()) {
    Generator generator(key);
    const DeviceKeys on_device(device, key);
    const AnyBuffer out = device.empty(DType::u32, 1001);
    const PreparedFill prepared(out, Bits{}, on_device);
    for (int call = 0; call < 3; ++call) {
      prepared.launch(out, on_device);
      on_device.advance();
      CHECK(test::bytes_of(out) ==
            test::bytes_of(
                test::filled(test::reference(), Bits{}, DType::u32, 1001, generator.next())));
    }
    CHECK(on_device.read() == std::vector{generator.state()});
    CHECK_THROWS_AS(prepared.launch(out, key), InputError);
    CHECK_THROWS_AS(prepared.launch(out.slice(0, 5), on_device), InputError);
  }
}

TEST_CASE("a prepared fill takes any stride for an axis of length 1") {
  const Buffer<float> out = test::reference().empty<float>(24);
  const PreparedFill prepared(AnyTensor(out, {4, 1, 6}), Normal{});
  prepared.launch(AnyTensor(out, {4, 1, 6}, {6, 1, 1}), key);
  CHECK(out.read() ==
        Buffer<float>(test::filled(test::reference(), Normal{}, DType::f32, 24, key)).read());
  CHECK_THROWS_AS(prepared.launch(AnyTensor(out, {4, 1, 6}, {1, 1, 4}), key), InputError);
}

TEST_CASE("a prepared fill refuses ahead all that does not depend on the key") {
  const Device device = test::reference();
  const Buffer<i32> out = device.empty<i32>(3);
  CHECK_THROWS_AS(PreparedFill(out, Bits{}, DeviceKeys(device, key), {.engine = "xorwow"}),
                  InputError);
  CHECK_THROWS_AS(PreparedFill(out, Bits{}, {.first = u64{1} << 40, .engine = "threefry2x32_20"}),
                  InputError);
  CHECK_THROWS_AS(PreparedFill(out, Choice{Array(std::vector<double>{1, 0, 0, 1})}), InputError);
}

TEST_CASE("a bad layout is refused, and the output is left as it was") {
  const Device device = Device::open("cpu");
  const Buffer<float> out = device.upload(std::vector<float>(24, 7));
  const AnyTensor matrix(out, {4, 6});
  const auto error = [&](const AnyTensor& target, const Distribution& distribution,
                         const FillOptions& options = {}) {
    return doctest::String(
        test::input_error([&] { fill(target, distribution, key, options); }).c_str());
  };
  CHECK(error(AnyTensor(out, {4, 6}, {0, 1}), Normal{}) == Contains("overlaps itself"));
  CHECK(error(AnyTensor(out, {4, 6}, {5, 1}), Normal{}) == Contains("overlaps itself"));
  CHECK(error(AnyTensor(out, {4}, {0}), Normal{}) == Contains("overlaps itself"));
  CHECK(error(matrix, Normal{}, {.shard = {{4, 8}, {0, 3}}}) == Contains("outside its array"));
  CHECK(error(matrix, Normal{}, {.shard = {{4, 8}, {0, ~u64{0}}}}) ==
        Contains("outside its array"));
  CHECK(error(matrix, Normal{}, {.shard = {{32}, {0}}}) == Contains("as many axes"));
  CHECK(error(matrix, Normal{}, {.shard = {{u64{1} << 40, u64{1} << 40}, {0, 0}}}) ==
        Contains("overflows"));
  CHECK(error(matrix, Normal{.loc = Array(std::vector<double>(4))}) ==
        Contains("loc of shape 4 does not broadcast to an output of shape 4x6"));
  CHECK(error(matrix, Normal{.loc = test::reference().empty<float>(6)}) ==
        Contains("loc is on reference, but the output on cpu"));
  CHECK(test::input_error([&] {
          fill(matrix, Normal{}, DeviceKeys(device, split(key, 3)));
        }).c_str() == Contains("keys of shape 3 do not match"));
  CHECK(out.read() == std::vector<float>(24, 7));
}

}  // namespace
}  // namespace variate
