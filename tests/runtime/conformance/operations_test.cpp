// Every scalar operation on every type, at every pair of edge values, against the interpreter.

#include <algorithm>
#include <cmath>
#include <map>

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/runtime/conformance/edge_values.hpp"
#include "tests/runtime/conformance/experiment.hpp"
#include "tests/support/devices.hpp"
#include "variate/ir/core/evaluate.hpp"
#include "variate/ir/front/front.hpp"

namespace variate::test {
namespace {

using ir::Op;

/// Compilers treat an operation differently by what they know of its operands.
enum class Operands { per_invocation, per_workgroup, last_is_constant };

constexpr int batch_size = 64;

struct Result {
  std::string name;
  AnyValue value;
  /// How many of a case's operands it reads, and the bits of the one that is constant.
  int variables = 1;
  u64 constant = 0;
};

bool is_subnormal(DType dtype, u64 bits) {
  const u64 magnitude = bits & (ir::all_ones(dtype) >> 1);
  const u64 smallest_normal = u64{1} << (dtype == DType::f32 ? 23 : 52);
  return ir::contains(ir::Domain::real, dtype) && magnitude != 0 && magnitude < smallest_normal;
}

/// Three operands for each case. The third is there for fma: an edge, or what leaves only the
/// product's rounding error.
std::vector<std::array<u64, 3>> cases_of(DType dtype, Operands operands) {
  const std::vector<u64>& edges = edge_values(dtype);
  std::vector<std::array<u64, 3>> cases;
  for (std::size_t i = 0; i < edges.size(); ++i) {
    for (std::size_t j = 0; j < (operands == Operands::last_is_constant ? 1 : edges.size()); ++j) {
      cases.push_back({edges[i], edges[j], edges[(i + 3 * j) % edges.size()]});
      if (ir::contains(ir::Domain::real, dtype) && (i + j) % 4 == 0) {
        const u64 product = ir::evaluate(Op::mul, dtype, dtype, cases.back());
        cases.push_back({edges[i], edges[j], ir::evaluate(Op::neg, dtype, dtype, {product})});
      }
    }
  }
  cases.resize((cases.size() / batch_size + 1) * batch_size);
  return cases;
}

void add_conversions(std::vector<Result>& results, Op op, AnyValue x, bool has_f64) {
  const DType from = x.type().scalar;
  for (const DType to : all_dtypes) {
    if (to == DType::f64 && !has_f64) {
      continue;
    }
    const bool is_direct =
        !(is_narrow_float(to) || is_narrow_float(from)) || to == DType::f32 || from == DType::f32;
    if (op == Op::bit_cast ? bits_of(to) == bits_of(from) : is_direct) {
      results.push_back({fmt::format("{} to {}", ir::info(op).name, name_of(to)),
                         ir::change_type(op, to, x, {})});
    }
  }
}

std::vector<Result> apply_every_operation(AnyValue a, AnyValue b, AnyValue c, bool has_f64) {
  std::vector<Result> results;
  for (const ir::OpInfo& op : ir::op_table()) {
    if (!ir::is_scalar_operation(op.op) || !ir::contains(op.domain, a.type().scalar)) {
      continue;
    }
    if (op.kind == ir::OpKind::conversion) {
      add_conversions(results, op.op, a, has_f64);
    } else if (op.arity == 1) {
      results.push_back({std::string(op.name), ir::apply(op.op, {a}, {})});
    } else if (op.arity == 2) {
      results.push_back({std::string(op.name), ir::apply(op.op, {a, b}, {}), 2});
    } else {
      results.push_back({std::string(op.name), ir::apply(op.op, {a, b, c}, {}), 3});
    }
  }
  return results;
}

std::vector<Result> apply_with_every_constant(AnyValue a) {
  const DType dtype = a.type().scalar;
  std::vector<Result> results;
  for (const ir::OpInfo& op : ir::op_table()) {
    if (ir::is_scalar_operation(op.op) && op.arity == 2 && ir::contains(op.domain, dtype)) {
      for (const u64 bits : edge_values(dtype)) {
        results.push_back({fmt::format("{} with the constant {}", op.name, show(dtype, bits)),
                           ir::apply(op.op, {a, ir::constant(dtype, bits, {})}, {}), 1, bits});
      }
    }
  }
  return results;
}

AnyValue as_u64(AnyValue value) {
  const DType dtype = value.type().scalar;
  return cast(DType::u64, dtype == DType::boolean ? value : bit_cast(unsigned_like(dtype), value));
}

/// One kernel applies all operations, as each compile costs. Each gets a row of the output.
class Suite {
 public:
  Suite(DType dtype, Operands operands, bool has_f64)
      : dtype_(dtype),
        operands_(operands),
        has_f64_(has_f64),
        cases_(cases_of(dtype, operands)),
        experiment_{
            Kernel({.name = "operations", .workgroup_size = workgroup_size()}, [this] { trace(); }),
            cases_.size(), arguments()},
        expected_(experiment_.run(reference()).back()) {}

  void check(const Device& device) const {
    const Bits actual = experiment_.run(device).back();
    for (std::size_t row = 0; row < results_.size(); ++row) {
      const std::string difference = first_difference(actual, row, device.info());
      CHECK_MESSAGE(difference.empty(), label(device), ": ", difference);
    }
  }

 private:
  int workgroup_size() const { return operands_ == Operands::per_workgroup ? 1 : batch_size; }

  void trace() {
    const AnyArray in = AnyArray::buffer("in", dtype_, Access::read);
    const AnyArray out = AnyArray::buffer("out", DType::u64, Access::write);
    const Value<u64> i =
        operands_ == Operands::per_workgroup ? cast<u64>(workgroup_index()) : global_index();
    const AnyValue a = in.load(i);
    const AnyValue b = in.load(i + cases_.size());
    const AnyValue c = in.load(i + 2 * cases_.size());
    results_ = operands_ == Operands::last_is_constant ? apply_with_every_constant(a)
                                                       : apply_every_operation(a, b, c, has_f64_);
    for (std::size_t row = 0; row < results_.size(); ++row) {
      out.store(i + row * cases_.size(), as_u64(results_[row].value));
    }
  }

  std::vector<Bits> arguments() const {
    Bits in;
    for (int operand = 0; operand < 3; ++operand) {
      for (const std::array<u64, 3>& operands : cases_) {
        in.push_back(operands[operand]);
      }
    }
    return {in, Bits(results_.size() * cases_.size())};
  }

  /// The smallest normal counts as a result, since a device may flush before it rounds.
  bool meets_subnormal(std::size_t row, std::size_t k) const {
    const Result& result = results_[row];
    const DType to = result.value.type().scalar;
    const u64 expected = expected_[row * cases_.size() + k];
    const bool is_tiny = is_subnormal(to, expected) || is_subnormal(to, expected - 1);
    return is_tiny || is_subnormal(dtype_, result.constant) ||
           std::any_of(cases_[k].begin(), cases_[k].begin() + result.variables,
                       [&](u64 bits) { return is_subnormal(dtype_, bits); });
  }

  std::string first_difference(const Bits& actual, std::size_t row,
                               const DeviceInfo& device) const {
    const DType result = results_[row].value.type().scalar;
    for (std::size_t k = 0; k < cases_.size(); ++k) {
      const std::size_t at = row * cases_.size() + k;
      const bool may_flush = device.flushes_subnormals && meets_subnormal(row, k);
      if (!may_flush && !same_value(result, actual[at], expected_[at])) {
        return fmt::format("{} {} on {}, {}, {} gives {}, not {}", name_of(dtype_),
                           results_[row].name, show(dtype_, cases_[k][0]),
                           show(dtype_, cases_[k][1]), show(dtype_, cases_[k][2]),
                           show(result, actual[at]), show(result, expected_[at]));
      }
    }
    return "";
  }

  DType dtype_;
  Operands operands_;
  bool has_f64_;
  std::vector<std::array<u64, 3>> cases_;
  std::vector<Result> results_;
  Experiment experiment_;
  Bits expected_;
};

void check_every_type(Operands operands) {
  for (const DType dtype : all_dtypes) {
    std::map<bool, Suite> suites;
    for (const Device& device : conforming_devices()) {
      if (const bool has_f64 = device.info().has_f64; has_f64 || dtype != DType::f64) {
        suites.try_emplace(has_f64, dtype, operands, has_f64).first->second.check(device);
      }
    }
  }
}

TEST_CASE("operations conform at edge values that differ by invocation") {
  check_every_type(Operands::per_invocation);
}

TEST_CASE("operations conform at edge values that a workgroup shares") {
  check_every_type(Operands::per_workgroup);
}

TEST_SUITE("long" * doctest::skip()) {
  TEST_CASE("operations conform at constant edge values") {
    check_every_type(Operands::last_is_constant);
  }
}

TEST_CASE("an fma of two constant factors rounds once") {
  const Kernel kernel({.name = "fused", .workgroup_size = 1}, [](Out<float> out, Value<float> x) {
    out[0] = fma(Value<float>(15.8F), 4.9F, x);
  });
  const float product = 15.8F * 4.9F;
  const float lost = std::fma(15.8F, 4.9F, -product);
  REQUIRE(lost != 0);
  for (const Device& device : conforming_devices()) {
    const Buffer<float> out = device.empty<float>(1);
    device.launch(kernel, 1, out, -product);
    CHECK_MESSAGE(out.read()[0] == lost, label(device));
  }
}

}  // namespace
}  // namespace variate::test
