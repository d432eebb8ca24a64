#include "tests/runtime/conformance/edge_values.hpp"

#include <cmath>
#include <limits>
#include <map>
#include <set>

#include "variate/ir/core/bits.hpp"

namespace variate::test {
namespace {

std::set<u64> integer_edges(DType dtype) {
  const u64 width = bits_of(dtype);
  const u64 top = u64{1} << (width - 1);
  std::set<u64> edges;
  const auto add = [&](std::initializer_list<u64> values) {
    for (const u64 value : values) {
      edges.insert({value & ir::all_ones(dtype), -value & ir::all_ones(dtype)});
    }
  };
  add({0, 1, 2, 3, 7, width - 1, width, width + 1, top - 1, top, 0x9e3779b97f4a7c15});
  // Carries between the digits of a long multiplication.
  add({0xffff, 0x10000, 0xffffffff, 0x100000000});
  // Ties when converted to a float, and near ties that a second rounding would get wrong.
  add({0x1000001, 0x1000003, 0x80000081, 0x20000000000001, 0x4000004000000001, 0x8000008000000001});
  return edges;
}

template <class Real>
std::set<u64> real_edges() {
  using Limits = std::numeric_limits<Real>;
  std::set<u64> edges;
  const auto add = [&](std::initializer_list<double> values) {
    for (const double value : values) {
      edges.insert({ir::to_bits(static_cast<Real>(value)), ir::to_bits(static_cast<Real>(-value))});
    }
  };
  const auto below = [](Real x) { return std::nextafter(x, Real{0}); };
  add({0, Limits::denorm_min(), below(Limits::min()), Limits::min(), Limits::max(),
       Limits::infinity(), Limits::quiet_NaN()});
  add({0.1, below(0.5), 0.5, 1, 1 + Limits::epsilon(), 1.5, 2.5, 0.5 / Limits::epsilon() + 0.5});
  // The ends of the integer types.
  add({127.5, 129, 256, 32768, 65536, below(0x1p31), 0x1p31, below(0x1p32), 0x1p32, below(0x1p63),
       0x1p63, below(0x1p64), 0x1p64});
  // Ties, underflow and overflow in the narrower floats.
  if (sizeof(Real) == 4) {
    add({0x1.002p0, 0x1.006p0, 0x1.01p0, 0x1.03p0, 0x1p-25, 0x1.8p-24, below(65520), 65520});
    edges.insert({0x7f800001, 0xffffffff});
  } else {
    add({0x1.000001p0, 0x1.000003p0, 0x1p-150, 0x1.8p-149, 0x1.ffffffp127});
  }
  return edges;
}

std::set<u64> half_edges(u64 smallest_normal, u64 infinity) {
  std::set<u64> edges;
  for (const u64 magnitude : {u64{0}, u64{1}, smallest_normal - 1, smallest_normal, u64{0x3c01},
                              infinity - 1, infinity, infinity + 1, u64{0x7fff}}) {
    edges.insert({magnitude, magnitude | 0x8000});
  }
  return edges;
}

std::set<u64> fp8_edges(u64 smallest_normal, u64 one, u64 greatest) {
  std::set<u64> edges;
  for (const u64 magnitude : {u64{0}, u64{1}, smallest_normal - 1, smallest_normal, one, one + 1,
                              greatest, greatest + 1, u64{0x7f}}) {
    edges.insert({magnitude, magnitude | 0x80});
  }
  return edges;
}

std::set<u64> edges_of(DType dtype) {
  switch (dtype) {
    case DType::f16: return half_edges(0x400, 0x7c00);
    case DType::bf16: return half_edges(0x80, 0x7f80);
    case DType::e4m3: return fp8_edges(0x08, 0x38, 0x7e);
    case DType::e5m2: return fp8_edges(0x04, 0x3c, 0x7b);
    case DType::f32: return real_edges<float>();
    case DType::f64: return real_edges<double>();
    default: return integer_edges(dtype);
  }
}

}  // namespace

const std::vector<u64>& edge_values(DType dtype) {
  static std::map<DType, std::vector<u64>> known;
  std::vector<u64>& values = known[dtype];
  if (values.empty()) {
    const std::set<u64> edges = edges_of(dtype);
    values.assign(edges.begin(), edges.end());
  }
  return values;
}

}  // namespace variate::test
