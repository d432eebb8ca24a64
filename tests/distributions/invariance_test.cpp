#include <algorithm>
#include <random>

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/distributions/cases.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "variate/ir/build/rewrite.hpp"
#include "variate/variate.hpp"

namespace variate {
namespace {

constexpr Key key{0x0123456789abcdef, 0xfedcba9876543210};
/// So that every run of more than 1,001 elements crosses 2^32.
constexpr u64 origin = (u64{1} << 32) - 1001;

std::string label(const Tuning& tuning) {
  return fmt::format("line size {}, {} values per thread, unroll {}, workgroup size {}",
                     tuning.line_size, tuning.values_per_thread, tuning.unroll,
                     tuning.workgroup_size);
}

/// Whether a software driver would take more than a few seconds to compile it.
bool is_slow_to_compile(const Kernel& kernel, const DeviceInfo& device) {
  if (!device.is_software || !device.architecture.ends_with("emulated fma")) {
    return false;
  }
  const ir::Function flat = ir::inline_functions(kernel.program()).kernel;
  return std::ranges::count(flat.instructions, ir::Op::fma, &ir::Instruction::op) > 40;
}

bool computes_in_f64(const Kernel& kernel) {
  const auto is_f64 = [](const ir::Instruction& x) { return x.type.scalar == DType::f64; };
  return std::ranges::any_of(ir::inline_functions(kernel.program()).kernel.instructions, is_f64);
}

enum class Patience : u8 { little, any };

/// A run of the interpreter's values, and parts of it made elsewhere.
class Expected {
 public:
  Expected(Distribution distribution, DType dtype, u64 size, Patience patience = Patience::little)
      : distribution_(std::move(distribution)),
        patience_(patience),
        dtype_(dtype),
        size_(size),
        bytes_(test::bytes_of(
            test::filled(test::reference(), distribution_, dtype, size, key, {.first = origin}))) {}

  /// Fills a slice of a larger buffer, whose other bytes must stay as they were.
  void check_part(const Device& device, Tuning tuning, u64 skip, u64 size, u64 margin) const {
    if (size_of(dtype_) == 8 && !device.info().has_f64 &&
        computes_in_f64(fill_kernel(distribution_, dtype_, device.info().kind, {}))) {
      CHECK_THROWS_AS(fill(device.empty(dtype_, 1), distribution_, key), InputError);
      return;
    }
    const DeviceInfo& info = device.info();
    if (patience_ == Patience::little &&
        is_slow_to_compile(fill_kernel(distribution_, dtype_, info.kind, {.tuning = tuning}),
                           info)) {
      // One small kernel stands for all. Where even that is slow, gamma and beta stand for the
      // rest, which run on the driver that has an fma. A long test compiles everything.
      tuning = {1, 1, 1, 32};
      const std::string& name = distribution_.family().name();
      const Kernel small = fill_kernel(distribution_, dtype_, info.kind, {.tuning = tuning});
      if (dtype_ != DType::f32 ||
          (name != "gamma" && name != "beta" && is_slow_to_compile(small, info))) {
        return;
      }
    }
    const AnyBuffer whole = device.empty(dtype_, size + 2 * margin);
    test::Bytes wanted(whole.size_bytes(), std::byte{0xa5});
    whole.write_bytes(wanted);
    fill(whole.slice(margin, size), distribution_, key, {.first = origin + skip, .tuning = tuning});
    const u64 width = size_of(dtype_);
    std::ranges::copy(std::span(bytes_).subspan(skip * width, size * width),
                      wanted.data() + margin * width);
    const bool same = test::bytes_of(whole) == wanted;
    CHECK_MESSAGE(same, test::label(distribution_, dtype_), " on ", device.info().name, " ",
                  device.info().architecture, ", ", label(tuning), ": ", size, " from ", skip);
  }

  void check(const Device& device, const Tuning& tuning) const {
    check_part(device, tuning, 0, size_, 19);
    // Lines are aligned in memory here, and it ends just short of 2^32.
    check_part(device, tuning, 9, 991, 16);
    check_part(device, tuning, 1002, 1, 3);
    check_part(device, tuning, 5, 0, 1);
  }

 private:
  Distribution distribution_;
  Patience patience_;
  DType dtype_;
  u64 size_;
  test::Bytes bytes_;
};

Tuning random_tuning(std::mt19937& random, int line_size, int most_unrolled_values) {
  const auto from_1_to = [&](int most) { return 1 + static_cast<int>(random() % most); };
  const int lines = from_1_to(128 / line_size);
  const std::array workgroup_sizes = {1, 7, 32, 40, 64};
  return {.line_size = line_size,
          .values_per_thread = lines * line_size,
          .unroll = from_1_to(std::max(1, most_unrolled_values / line_size)),
          .workgroup_size = workgroup_sizes.at(random() % workgroup_sizes.size())};
}

/// Enough for a whole tile of the default tuning, with a ragged one on each side.
u64 size_for_default_tuning(const Distribution& distribution, DType dtype) {
  u64 tile = 0;
  for (const Device& device : test::compiled_devices()) {
    const Tuning tuning = fill_tuning(distribution, dtype, device.info().kind);
    tile = std::max<u64>(tile, static_cast<u64>(tuning.workgroup_size) * tuning.values_per_thread);
  }
  return 2 * tile + 1003;
}

/// Counts differ between dtypes of one Real only in their last cast, so `integers` stands for all.
std::vector<DType> dtypes_to_compile(const Family& family, Patience patience) {
  const bool is_plain_count =
      family.description.output == Output::count && family.name() != "integers";
  if (patience == Patience::little && is_plain_count) {
    return {DType::i32, DType::i64, DType::f32};
  }
  return family.dtypes();
}

/// Compiles are the cost. So with little patience, a few real distributions stand for all in f16
/// and bf16, and the others take f64 to one device.
std::span<const Device> devices_for(const Family& family, DType dtype, Patience patience) {
  const std::span<const Device> all = test::compiled_devices();
  const std::string& name = family.name();
  const bool stands_for_all =
      name == "uniform" || name == "normal" || name == "gamma" || name == "stochastic_round";
  if (patience == Patience::any || family.description.output != Output::real || stands_for_all ||
      dtype == DType::f32) {
    return all;
  }
  return all.first(dtype == DType::f64 && !all.empty() ? 1 : 0);
}

void check_default_tunings(Patience patience) {
  for (const Distribution& distribution : test::typical_distributions()) {
    for (const DType dtype : dtypes_to_compile(distribution.family(), patience)) {
      const std::span devices = devices_for(distribution.family(), dtype, patience);
      if (devices.empty()) {
        continue;
      }
      const Expected expected(distribution, dtype, size_for_default_tuning(distribution, dtype),
                              patience);
      for (const Device& device : devices) {
        expected.check(device, {});
      }
    }
  }
}

TEST_CASE("every device gives the interpreter's bytes, for every distribution and dtype") {
  check_default_tunings(Patience::little);
}

TEST_CASE("every device gives the interpreter's bytes, however long it takes to compile" *
          doctest::test_suite("long") * doctest::skip()) {
  check_default_tunings(Patience::any);
}

void check_every_row(Patience patience) {
  for (const test::Case& row : test::cases()) {
    for (const DType dtype : test::dtypes_of(row)) {
      const Expected expected(row.distribution, dtype, 2001, patience);
      expected.check_part(test::flushing_reference(), {}, 0, 2001, 0);
      for (const Device& device : devices_for(row.distribution.family(), dtype, patience)) {
        expected.check_part(device, {}, 0, 2001, 0);
      }
    }
  }
}

TEST_CASE("extreme parameters give the same bytes everywhere, and with subnormals flushed") {
  check_every_row(Patience::little);
}

TEST_CASE("extreme parameters give the same bytes, however long they take to compile" *
          doctest::test_suite("long") * doctest::skip()) {
  check_every_row(Patience::any);
}

TEST_CASE("no tuning changes a value") {
  std::mt19937 random(1);
  const std::vector<Distribution> distributions = test::typical_distributions();
  const std::vector<Device>& devices = test::compiled_devices();
  // Compiles are the cost, so the line sizes, dtypes and devices take turns.
  const std::size_t rounds =
      std::max<std::size_t>(std::size_t{3} * max_line_size, 2 * distributions.size());
  for (std::size_t round = 0; round < rounds; ++round) {
    const Distribution& distribution = distributions[round * distributions.size() / rounds];
    const std::vector<DType> dtypes = distribution.family().dtypes();
    const Tuning tuning =
        random_tuning(random, 1 + static_cast<int>(round * 7 % max_line_size), 12);
    const u64 tile = static_cast<u64>(tuning.workgroup_size) * tuning.values_per_thread;
    const Expected expected(distribution, dtypes[round % dtypes.size()], 2 * tile + 1003);
    expected.check(test::reference(), tuning);
    expected.check(devices[random() % devices.size()], tuning);
  }
}

TEST_CASE("no tuning changes a value, at every line size and dtype on every device" *
          doctest::test_suite("long") * doctest::skip()) {
  std::mt19937 random(2);
  const std::vector<Device> devices = {Device::best(), Device::open("cpu")};
  for (const Distribution& distribution : test::typical_distributions()) {
    for (const DType dtype : distribution.family().dtypes()) {
      const Expected expected(distribution, dtype, 2 * 64 * 128 + 1003);
      std::vector<Tuning> tunings = {{1, 1, 1}, {1, 128, 16}, {16, 128, 2}};
      for (int line_size = 1; line_size <= max_line_size; ++line_size) {
        tunings.push_back(random_tuning(random, line_size, 16));
      }
      for (const Tuning& tuning : tunings) {
        for (const Device& device : devices) {
          expected.check(device, tuning);
        }
      }
    }
  }
}

TEST_CASE("a kernel that is unrolled all the way gives the same values") {
  const Expected expected(Normal{}, DType::f32, u64{3} * 8 * 128);
  for (const Tuning& tuning : {Tuning{1, 1, 1, 8}, Tuning{16, 128, 8, 8}, Tuning{4, 32, 1000, 8}}) {
    for (const Device& device : test::compiled_devices()) {
      expected.check(device, tuning);
    }
  }
}

TEST_CASE("the number of threads changes no value, nor does streaming a large output") {
  const Gamma gamma{.shape = 0.7};
  constexpr u64 size = (u64{1} << 24) + 5;
  const auto on = [&](int threads) { return Device::open("cpu", {.threads = threads}); };
  const test::Bytes expected = test::bytes_of(test::filled(on(1), gamma, DType::f32, size, key));
  for (const Device& device : {on(2), on(7), Device::best()}) {
    const bool same =
        test::bytes_of(test::filled(device, gamma, DType::f32, size, key)) == expected;
    CHECK(same);
  }
  const test::Bytes tail = test::bytes_of(
      test::filled(test::reference(), gamma, DType::f32, 9000, key, {.first = size - 9000}));
  CHECK(std::ranges::equal(tail, std::span(expected).last(tail.size())));
}

TEST_CASE("indices cross 2^31 and 2^63 as they do any other") {
  for (const u64 first : {(u64{1} << 31) - 50, (u64{1} << 63) - 50}) {
    const auto from = [](const Device& device, u64 start, u64 size) {
      return test::numbers_of(
          test::filled(device, Uniform{}, DType::f32, size, key, {.first = start}));
    };
    std::vector<double> expected = from(test::reference(), first, 50);
    std::ranges::copy(from(test::reference(), first + 50, 50), std::back_inserter(expected));
    for (const Device& device : test::compiled_devices()) {
      CHECK_MESSAGE(from(device, first, 100) == expected, test::label(device));
    }
  }
}

TEST_CASE("the last indices before 2^64 work at any line size") {
  const FillOptions options{.first = ~u64{0} - 100};
  const auto last_values = [&](const Device& device, int line_size) {
    FillOptions tuned = options;
    tuned.tuning.line_size = line_size;
    return test::bytes_of(test::filled(device, Beta{0.5, 2}, DType::f32, 101, key, tuned));
  };
  const test::Bytes expected = last_values(test::reference(), 1);
  CHECK(last_values(test::reference(), 7) == expected);
  CHECK(last_values(Device::best(), 0) == expected);
}

}  // namespace
}  // namespace variate
