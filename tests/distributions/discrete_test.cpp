#include <algorithm>
#include <cmath>
#include <random>

#include <doctest/doctest.h>

#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "variate/variate.hpp"

namespace variate {
namespace {

constexpr std::array methods = {DiscreteMethod::alias, DiscreteMethod::cdf};

/// The probability that a table gives each entry, read off its integers.
std::vector<long double> shares_in(const Weights& weights, DiscreteMethod method) {
  const std::vector<u64> table = weights.table(method, test::reference()).read();
  std::vector<long double> shares(weights.size());
  u64 sum = 0;
  for (std::size_t k = 0; k < shares.size(); ++k) {
    if (method == DiscreteMethod::alias) {
      const long double own = (table[k] & 0xffffffff) * 0x1p-32L;
      shares[k] += own / shares.size();
      shares[table[k] >> 32] += (1 - own) / shares.size();
    } else {
      const u64 next = table[k];
      shares[k] = (next - sum) * 0x1p-63L;
      sum = next;
    }
  }
  return shares;
}

void check_shares(const std::vector<double>& given) {
  long double total = 0;
  for (const double weight : given) {
    total += weight;
  }
  const Weights weights(given);
  for (const DiscreteMethod method : methods) {
    const std::vector<long double> shares = shares_in(weights, method);
    long double distance = 0;
    long double largest_error = 0;
    bool zeros_stay_zero = true;
    for (std::size_t k = 0; k < given.size(); ++k) {
      distance += std::abs(shares[k] - given[k] / total);
      largest_error = std::max(largest_error, std::abs(shares[k] - given[k] / total));
      zeros_stay_zero = zeros_stay_zero && (given[k] > 0 || shares[k] == 0);
    }
    CHECK(zeros_stay_zero);
    CHECK(largest_error * given.size() < 0x1.1p-32L);
    CHECK(distance < 0x1.01p-32L);
  }
}

std::vector<double> random_weights(std::mt19937& random, std::size_t count) {
  std::vector<double> weights(count);
  for (double& weight : weights) {
    weight = std::ldexp(random() % 4, static_cast<int>(random() % 12));
  }
  weights[random() % count] = 3;
  return weights;
}

TEST_CASE("tables keep the shares, and give a weight of zero nothing") {
  for (const std::vector<double>& weights :
       std::vector<std::vector<double>>{{5},
                                        {1, 1, 1},
                                        {0, 0, 1},
                                        {1, 0, 0},
                                        {1e308, 0, 1.7e308, 1e308},
                                        {5e-324, 1e-323},
                                        {1, 1e-30, 0, 1}}) {
    check_shares(weights);
  }
  std::mt19937 random(4);
  for (std::size_t count = 1; count < 200; ++count) {
    check_shares(random_weights(random, count));
  }
  check_shares(random_weights(random, 1 << 18));
}

TEST_CASE("a table of 2^25 weights keeps the shares" * doctest::test_suite("long") *
          doctest::skip()) {
  std::mt19937 random(5);
  check_shares(random_weights(random, 1 << 25));
}

/// The picks of some 64-bit words: whole, from their upper halves alone, and from both halves.
std::array<std::vector<u32>, 3> picks(const Device& device, const Weights& weights,
                                      DiscreteMethod method, const std::vector<u64>& words) {
  const Kernel kernel("picks",
                      [&](In<u64> rows, In<u64> in, Out<u32> whole, Out<u32> rough, Out<u32> lazy) {
                        const DiscreteTable table(rows, method);
                        const Value<u64> i = global_index();
                        if_(i < in.size(), [&] {
                          whole[i] = table.pick(in[i]);
                          rough[i] = table.pick(Line<u32>{high_half(in[i]), 0})[0];
                          const DiscreteTable::Pick first = table.from_halves(high_half(in[i]), 0);
                          lazy[i] = select(first.is_settled, first.entry, table.pick(in[i]));
                        });
                      });
  const std::array out = {device.empty<u32>(words.size()), device.empty<u32>(words.size()),
                          device.empty<u32>(words.size())};
  device.launch(kernel, words.size(), weights.table(method, device), device.upload(words), out[0],
                out[1], out[2]);
  return {out[0].read(), out[1].read(), out[2].read()};
}

TEST_CASE("the least and the greatest word pick an entry that has weight") {
  for (const DiscreteMethod method : methods) {
    for (const std::vector<u32>& entries :
         picks(test::reference(), Weights({0, 0, 2, 0}), method, {0, ~u64{0}})) {
      CHECK(entries == std::vector<u32>{2, 2});
    }
    CHECK(picks(test::reference(), Weights({1e-9}), method, {0, ~u64{0}})[0] ==
          std::vector<u32>{0, 0});
  }
}

TEST_CASE("the low half of a word is looked at wherever it matters") {
  // Both methods change their pick at multiples of 1/7 with equal weights, and at 1/9 with the
  // others.
  std::vector<u64> words;
  for (const u64 boundary : {~u64{0} / 7, ~u64{0} / 7 * 5, ~u64{0} / 9}) {
    for (i64 step = -20; step <= 20; ++step) {
      words.push_back(boundary + step * 0x1fffffff);
    }
  }
  for (const DiscreteMethod method : methods) {
    for (const Weights& weights : {Weights(std::vector(7, 1.0)), Weights({1, 3, 5})}) {
      const auto [whole, rough, lazy] = picks(test::reference(), weights, method, words);
      CHECK(lazy == whole);
      CHECK(rough != whole);
      CHECK(picks(Device::best(), weights, method, words)[2] == whole);
    }
  }
}

TEST_CASE("a draw from a table in a user's kernel equals the fill, whose method suits the engine") {
  const Device device = test::reference();
  const Weights weights({4, 0, 1, 2, 9});
  for (const auto& choice : {std::pair("philox4x32_10", DiscreteMethod::alias),
                             std::pair("threefry4x32_20", DiscreteMethod::cdf)}) {
    const Engine& engine = find_engine(choice.first);
    const Kernel kernel({.name = "drawn", .workgroup_size = 8}, [&](In<u64> rows, Out<i64> out,
                                                                    KeyArg key) {
      const Discrete discrete{.weights = DiscreteTable(rows, choice.second),
                              .offset = -5'000'000'000};
      out.store_line(4 * global_index(), draw_line<i64>(discrete, key, global_index(), 4, engine));
    });
    const Buffer<i64> drawn = device.empty<i64>(64);
    device.launch(kernel, 16, weights.table(choice.second, device), drawn, Key{3});
    const Buffer<i64> filled = device.empty<i64>(64);
    fill(filled, Discrete{weights, -5'000'000'000}, Key{3}, {.engine = engine});
    CHECK(drawn.read() == filled.read());
    CHECK(std::ranges::min(filled.read()) == -5'000'000'000);
  }
  CHECK(weights.table(DiscreteMethod::alias, device).host_data() ==
        Weights(weights).table(DiscreteMethod::alias, device).host_data());
}

TEST_CASE("an offset in a tensor that takes a value out of the dtype gets a marker") {
  const Device device = test::reference();
  const auto values = [&](DType dtype, const std::vector<i64>& offsets, DiscreteMethod method) {
    const Discrete last{Weights({0, 0, 1}), device.upload(offsets), method};
    const FillOptions options{.status = device.upload(std::vector<u32>{0})};
    return test::numbers_of(test::filled(device, last, dtype, offsets.size(), {}, options));
  };
  for (const DiscreteMethod method : methods) {
    using Numbers = std::vector<double>;
    CHECK(values(DType::i8, {125, 127, -128, -129}, method) == Numbers{127, -128, -126, -128});
    CHECK(values(DType::u8, {-5, 0, 254}, method) == Numbers{255, 2, 255});
    CHECK(values(DType::i32, {5'000'000'000, -3}, method) == Numbers{-0x1p31, -1});
    CHECK(std::isnan(values(DType::f32, {3'000'000'000}, method)[0]));
  }
  for (const Device& each : test::compiled_devices()) {
    const Discrete last{Weights({0, 1}), each.upload(std::vector{5.0F, -1.0F, 0x1p64F})};
    const FillOptions options{.status = each.upload(std::vector<u32>{0})};
    CHECK(Buffer<u64>(test::filled(each, last, DType::u64, 3, {}, options)).read() ==
          std::vector<u64>{6, ~u64{0}, ~u64{0}});
  }
}

TEST_CASE("bad weights and offsets are refused by their entry") {
  const auto refusal = [](const std::vector<double>& weights, Param offset = 0,
                          DType dtype = DType::i32) {
    return test::input_error(
        [&] { Distribution(Discrete{Weights(weights), offset}).check(dtype); });
  };
  CHECK(refusal({}).starts_with("there are 0 weights"));
  CHECK(refusal({1, -2}) == "weights[1] must be finite and 0 or more, not -2");
  CHECK(refusal({1, 2, NAN}).starts_with("weights[2] must be finite"));
  CHECK(refusal({0, 0}).starts_with("weights[0] to weights[1] are all 0"));
  CHECK(refusal({1, 1}, 126, DType::i8) == "nothing was thrown");
  CHECK(refusal({1, 1, 1}, 126, DType::i8)
            .starts_with("discrete: weights[2] stands for 128, which i8"));
  CHECK(refusal({1, 1}, -1, DType::u32).starts_with("discrete: weights[0] stands for -1"));
  CHECK(refusal({1, 1}, ~u64{0}, DType::u64).starts_with("discrete: weights[1] stands for"));
  CHECK(refusal({1, 1}, 256, DType::bf16).starts_with("discrete: weights[1] stands for 257"));
  CHECK(refusal({1}, 0.5).find("offset must be a whole number") != std::string::npos);
  CHECK(test::input_error([] {
          Distribution(Discrete{3}).check(DType::i32);
        }).find("must be a list") != std::string::npos);
  const Distribution table = Discrete{Array(std::vector<double>(6, 1), {2, 3})};
  CHECK(test::input_error([&] {
          table.check(DType::i32);
        }).ends_with("weights has the shape 2x3; give it one axis"));
}

}  // namespace
}  // namespace variate
