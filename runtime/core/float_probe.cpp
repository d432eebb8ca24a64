#include "variate/runtime/core/float_probe.hpp"

#include <algorithm>
#include <random>
#include <string>

#include <fmt/core.h>

#include "variate/ir/core/evaluate.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/ir/math/float_format.hpp"
#include "variate/ir/support/error.hpp"
#include "variate/ir/support/float_mode.hpp"

namespace variate::runtime {
namespace {

using ir::Op;

constexpr int workgroup_size = 64;
constexpr int case_count = 8192;

/// What each case yields, in this order.
enum class Column : u8 {
  sum,
  product,
  larger,
  fma,
  quotient,
  root,
  from_unsigned,
  from_signed,
  from_u64
};
constexpr int column_count = static_cast<int>(Column::from_u64) + 1;

/// A case is tiny if an operand or the result is subnormal.
enum class Size : u8 { normal, tiny };

template <class Real>
class Probe {
 public:
  explicit Probe(Backend& backend)
      : device_(backend.info().description), cases_(make_cases()), results_(run(backend)) {}

  FloatBehaviour behaviour() const {
    if (misrounds(Column::sum, Op::add) || misrounds(Column::product, Op::mul)) {
      throw Error(fmt::format(
          "{} does not round {} sums and products to the nearest even value, so its numbers would "
          "differ from other devices'; update its driver, or use the device 'cpu'",
          device_, dtype_text(dtype)));
    }
    FloatBehaviour found;
    // Operations differ in how they treat subnormals: NVIDIA's fma flushes them, and its add does
    // not.
    const auto is_inexact = [&](Column column, Op op) {
      const bool inexact = differs(column, op, Size::normal);
      found.flushes_subnormals |= !inexact && differs(column, op, Size::tiny);
      return inexact;
    };
    found.inexact = {.fma = is_inexact(Column::fma, Op::fma),
                     .divide = is_inexact(Column::quotient, Op::div),
                     .sqrt = is_inexact(Column::root, Op::sqrt),
                     .from_integer = conversions_differ()};
    found.flushes_subnormals |= differs(Column::sum, Op::add, Size::tiny) ||
                                differs(Column::product, Op::mul, Size::tiny) ||
                                differs(Column::larger, Op::max, Size::tiny);
    return found;
  }

 private:
  using Format = ir::FloatFormat<Real>;
  using Bits = typename Format::Bits;
  using Signed = typename Format::SignedBits;
  using Case = std::array<Bits, 3>;
  using Results = std::array<Bits, column_count>;
  static constexpr DType dtype = dtype_of<Real>();

  static Bits evaluate(Op op, const Case& x) {
    return static_cast<Bits>(ir::evaluate(op, dtype, dtype, {x[0], x[1], x[2]}));
  }

  /// Every pair of special values, and then random ones over the whole range. Among those are exact
  /// squares and quotients, near misses of them, and sums that leave only a product's error.
  static std::vector<Case> make_cases() {
    std::vector<Case> cases;
    const std::array specials = {Bits{0},
                                 Format::sign,
                                 Format::mantissa_mask,
                                 Format::encode(-1),
                                 Format::infinity - 1,
                                 Format::infinity,
                                 Format::quiet_nan};
    for (const Bits a : specials) {
      for (const Bits b : specials) {
        cases.push_back({a, b, b ^ Format::sign});
      }
    }
    std::mt19937_64 random;  // NOLINT(cert-msc32-c,cert-msc51-cpp): each run must find the same
    while (cases.size() < case_count) {
      Case x = {static_cast<Bits>(random()), static_cast<Bits>(random()), 0};
      switch (cases.size() % 4) {
        case 0: x[0] = evaluate(Op::mul, x); break;
        case 1: x[0] = evaluate(Op::mul, {x[0], x[0]}); break;
        case 2: x[0] >>= random() % Format::width; break;
        default: break;
      }
      x[2] = evaluate(Op::mul, x) ^ Format::sign;
      cases.push_back(x);
    }
    return cases;
  }

  static void trace_kernel() {
    const auto in = In<Bits>::declare("cases");
    const auto out = Out<Bits>::declare("results");
    const Value<u64> i = global_index();
    const Value<Bits> word = in[3 * i];
    const Value<Real> a = bit_cast<Real>(word);
    const Value<Real> b = bit_cast<Real>(in[3 * i + 1]);
    const Value<Real> c = bit_cast<Real>(in[3 * i + 2]);
    // It is not a * b, so that a compiler cannot share that product with the fma.
    const Value<Real> product = a * c;
    const Value<u64> long_word = (cast<u64>(word) << 32) | 1;
    const std::array<Value<Real>, column_count> results = {a + b,
                                                           product,
                                                           max(a, b),
                                                           fma(a, b, c),
                                                           a / b,
                                                           sqrt(a),
                                                           cast<Real>(word),
                                                           cast<Real>(bit_cast<Signed>(word)),
                                                           cast<Real>(long_word)};
    for (int column = 0; column < column_count; ++column) {
      out[column_count * i + column] = bit_cast<Bits>(results[column]);
    }
  }

  std::vector<Results> run(Backend& backend) const {
    std::vector<Results> results(case_count);
    const auto from = std::as_bytes(std::span(cases_));
    const auto to = std::as_writable_bytes(std::span(results));
    const std::unique_ptr<Memory> in = backend.allocate(from.size());
    const std::unique_ptr<Memory> out = backend.allocate(to.size());
    const auto argument = [&](Memory& memory, u64 bytes) {
      return Argument{.dtype = dtype_of<Bits>(),
                      .owner = &backend,
                      .memory = &memory,
                      .size = bytes / sizeof(Bits)};
    };
    const std::unique_ptr<Executable> probe = backend.load(
        *ir::trace({.name = "float_probe", .workgroup_size = workgroup_size}, trace_kernel));
    in->write(0, from);
    probe->launch(case_count / workgroup_size,
                  std::array{argument(*in, from.size()), argument(*out, to.size())});
    out->read(0, to);
    return results;
  }

  static bool is_nan(Bits x) { return (x & ~Format::sign) > Format::infinity; }

  /// The smallest normal counts too, as a device may flush before it rounds.
  static bool is_tiny(Bits x) {
    return (x & ~Format::sign) != 0 && (x & ~Format::sign) <= Format::min_normal;
  }

  Bits result(std::size_t k, Column column) const { return results_[k][static_cast<int>(column)]; }

  Case operands(std::size_t k, Column column) const {
    return column == Column::product ? Case{cases_[k][0], cases_[k][2]} : cases_[k];
  }

  /// This looks only at finite normal numbers, where only the rounding can differ.
  bool misrounds(Column column, Op op) const {
    const auto is_ordinary = [](Bits x) {
      return (x & ~Format::sign) > Format::min_normal && (x & ~Format::sign) < Format::infinity;
    };
    for (std::size_t k = 0; k < cases_.size(); ++k) {
      const Case x = operands(k, column);
      const Bits expected = evaluate(op, x);
      if (result(k, column) != expected &&
          std::ranges::all_of(std::array{x[0], x[1], expected}, is_ordinary)) {
        return true;
      }
    }
    return false;
  }

  bool differs(Column column, Op op, Size size) const {
    for (std::size_t k = 0; k < cases_.size(); ++k) {
      const Case x = operands(k, column);
      const Bits expected = evaluate(op, x);
      const Bits actual = result(k, column);
      const bool is_small = is_tiny(expected) || std::ranges::any_of(x, is_tiny);
      const bool is_right = actual == expected || (is_nan(actual) && is_nan(expected));
      if (!is_right && is_small == (size == Size::tiny)) {
        return true;
      }
    }
    return false;
  }

  bool conversions_differ() const {
    for (std::size_t k = 0; k < cases_.size(); ++k) {
      const Bits word = cases_[k][0];
      const auto is_right = [&](Column column, auto integer) {
        return result(k, column) == Format::encode(static_cast<Real>(integer));
      };
      if (!is_right(Column::from_unsigned, word) ||
          !is_right(Column::from_signed, static_cast<Signed>(word)) ||
          !is_right(Column::from_u64, (u64{word} << 32) | 1)) {
        return true;
      }
    }
    return false;
  }

  std::string device_;
  std::vector<Case> cases_;
  std::vector<Results> results_;
};

}  // namespace

FloatBehaviour probe_floats(Backend& backend, DType dtype) {
  const ir::DefaultFloatMode float_mode;
  return dtype == DType::f32 ? Probe<float>(backend).behaviour()
                             : Probe<double>(backend).behaviour();
}

}  // namespace variate::runtime
