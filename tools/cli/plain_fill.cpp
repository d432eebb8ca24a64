#include "tools/cli/plain_fill.hpp"

#include "variate/distributions/fill/fill.hpp"

namespace variate::cli {
namespace {

/// It reads no draw, so the engine is dead code and only the skeleton's stores are left.
struct Ones {
  static Description describe() { return {.name = "ones", .output = Output::flag}; }

  Value<bool> operator()(const AnyDraws& /*draws*/) const { return true; }
};

}  // namespace

std::vector<std::function<void()>> plain_fills(const AnyBuffer& out) {
  const int line_size = 16 / size_of(out.dtype());
  std::vector<std::function<void()>> fills;
  for (const int lines : {1, 4, 16}) {
    const Tuning tuning{.line_size = line_size, .values_per_thread = lines * line_size};
    fills.emplace_back([=] { fill(out, Ones{}, Key{}, {.tuning = tuning}); });
  }
  return fills;
}

}  // namespace variate::cli
