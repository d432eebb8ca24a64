// Each parser on its samples with a few random edits. VARIATE_TEST_SEED chooses the edits.

#include <array>
#include <random>

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/fuzz/harness.hpp"
#include "tests/support/setting.hpp"
#include "variate/ir/support/suggest.hpp"

namespace variate::fuzz {
namespace {

constexpr int inputs_per_parser = 2000;

constexpr std::array tokens = {
    "0",    "-",  ",",   ";", " ",   "\n",         "\"",
    "=",    "x",  ".",   "#", "\t",  "--",         "1e999",
    "1e19", "''", "nan", "(", "inf", "4294967296", "\xff\xff\xff\xff\xff\xff\xff\xff"};

class Mutator {
 public:
  Mutator(std::vector<std::string> samples, u64 seed)
      : samples_(std::move(samples)), random_(seed) {}

  std::string next() {
    std::string input = sample();
    for (u64 edits = 1 + below(4); edits > 0; --edits) {
      edit(input);
    }
    return input;
  }

 private:
  u64 below(u64 end) { return random_() % end; }
  const std::string& sample() { return samples_[below(samples_.size())]; }

  void edit(std::string& input) {
    const u64 place = below(input.size() + 1);
    const u64 length = 1 + below(8);
    const std::string_view token = tokens[below(tokens.size())];
    const std::string& other = sample();
    switch (below(6)) {
      case 0: input.replace(place, 1, 1, static_cast<char>(below(256))); break;
      case 1: input.replace(place, token.size(), token); break;
      case 2: input.insert(place, token); break;
      case 3: input.insert(place, other, below(other.size()), length); break;
      case 4: input.erase(place, length); break;
      default: input.resize(place);
    }
  }

  std::vector<std::string> samples_;
  std::mt19937_64 random_;
};

TEST_CASE("each parser accepts its samples, and survives their mutations") {
  const u64 seed = test::setting("VARIATE_TEST_SEED", 1);
  fmt::print("mutations from the seed {}\n", seed);
  for (const Harness* harness : harnesses()) {
    INFO(std::string(harness->name));
    for (const std::string& sample : harness->samples()) {
      CHECK_MESSAGE(harness->accepts(sample), in_quotes(sample));
    }
    Mutator mutator(harness->samples(), seed);
    int refused = 0;
    for (int round = 0; round < inputs_per_parser; ++round) {
      const std::string input = mutator.next();
      INFO(in_quotes(input));
      REQUIRE_NOTHROW(refused += harness->accepts(input) ? 0 : 1);
    }
    CHECK(refused > 0);
  }
}

}  // namespace
}  // namespace variate::fuzz
