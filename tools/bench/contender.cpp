#include "tools/bench/contender.hpp"

#include <cmath>
#include <numeric>

#include <fmt/core.h>

#include "tools/cli/plain_fill.hpp"
#include "tools/cli/request.hpp"
#include "variate/distributions/samplers.hpp"
#include "variate/distributions/weights.hpp"

namespace variate::bench {
namespace {

cli::Moments moments_of(const AnyBuffer& buffer) {
  constexpr u64 piece_size = u64{1} << 22;
  cli::Statistics statistics(buffer.size());
  std::vector<std::byte> bytes;
  for (u64 start = 0; start < buffer.size(); start += piece_size) {
    const AnyBuffer piece = buffer.slice(start, std::min(piece_size, buffer.size() - start));
    bytes.resize(piece.size_bytes());
    piece.read_bytes(bytes);
    statistics.add({piece.dtype(), bytes.data(), piece.size()});
  }
  return statistics.moments();
}

}  // namespace

std::string Row::name() const {
  if (engine != &default_engine()) {
    return fmt::format("{} {} {}", distribution.family().name(), name_of(dtype), engine->name);
  }
  return fmt::format("{} {}{}", cli::describe(distribution), name_of(dtype),
                     math == Math::fast ? " fast" : "");
}

Row uniform_row(DType dtype) {
  return {Uniform{}, dtype, 0.5, std::sqrt(1.0 / 12)};
}

Row normal_row(DType dtype, Math math) {
  return {Normal{}, dtype, 0, 1, math};
}

Row bernoulli_row(double p, DType dtype) {
  return {Bernoulli{.p = p}, dtype, p, std::sqrt(p * (1 - p))};
}

Row discrete_row(int count) {
  std::vector<double> weights(count);
  std::iota(weights.begin(), weights.end(), 1);
  const double n = count;
  return {Discrete{Weights(weights)}, DType::i32, 2 * (n - 1) / 3,
          std::sqrt((n - 1) * (n + 2) / 18)};
}

Row gamma_row(double shape, Math math) {
  return {Gamma{.shape = shape}, DType::f32, shape, std::sqrt(shape), math};
}

Row beta_row(double a, double b, Math math) {
  return {Beta{.a = a, .b = b}, DType::f32, a / (a + b), std::sqrt(a * b / (a + b + 1)) / (a + b),
          math};
}

Contender contender_on(const AnyBuffer& out, std::string name, const std::function<void()>& work) {
  const auto output = [=] {
    cli::plain_fills(out).front()();
    out.device().synchronize();  // A peer's work is not on the device's queue.
    work();
    return moments_of(out);
  };
  return {std::move(name), cli::timed_on(out.device(), work), output};
}

Contender variate_contender(const Row& row, const AnyBuffer& out, Tuning tuning) {
  const FillOptions options{.engine = row.engine, .math = row.math, .tuning = tuning};
  const Tuning used = fill_tuning(row.distribution, row.dtype, out.device().info().kind, options);
  const std::string name = fmt::format("L{} V{} U{} W{}", used.line_size, used.values_per_thread,
                                       used.unroll, used.workgroup_size);
  return contender_on(out, name, [=] { fill(out, row.distribution, Key{.seed = 42}, options); });
}

void check_output(const Row& row, const Contender& contender) {
  const cli::Moments moments = contender.output();
  // Six standard errors of the deviation of gamma(0.3), whose tail is the heaviest here.
  const double noise = 15 / std::sqrt(static_cast<double>(moments.count));
  const double rounding = is_half(row.dtype) ? 0.01 : 0;
  const double tolerance = (noise + rounding) * row.deviation;
  if (std::abs(moments.mean - row.mean) <= tolerance &&
      std::abs(moments.deviation() - row.deviation) <= tolerance) {
    return;
  }
  throw Error(fmt::format("{} by {} has the mean {:.6} and deviation {:.6}, not {:.6} and {:.6}",
                          row.name(), contender.name, moments.mean, moments.deviation(), row.mean,
                          row.deviation));
}

}  // namespace variate::bench
