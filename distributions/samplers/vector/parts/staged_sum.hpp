#pragma once

#include <functional>

#include "variate/distributions/draw/sampler.hpp"
#include "variate/distributions/model/stages.hpp"

namespace variate::sampling {

/// The sum of `term` from `begin` up to `end`. It is compensated, or a long one would lose digits.
template <class Real>
Value<Real> compensated_sum(Value<u32> begin, Value<u32> end,
                            const std::function<Value<Real>(Value<u32>)>& term) {
  if (begin.comptime() && end.comptime() == *begin.comptime() + 1) {
    return term(begin);
  }
  Var<Real> sum(0, "sum");
  Var<Real> lost(0, "lost");
  repeat(begin, end, [&](Value<u32> k) {
    const Value<Real> added = term(k) + lost;
    const auto exact = DoubleFloat<Real>::sum(sum, added);
    sum = exact.head;
    lost = exact.rest;
  });
  return sum;
}

/// Adds up a term for each entry of the row, which `terms_of` gives four at a time, and returns
/// `finish` of the sum. It takes two stages, and the order of adding depends on the length alone.
template <class Real>
Value<Real> staged_sum(const Row& row, const std::function<Line<Real>(Value<u32> quad)>& terms_of,
                       const std::function<Value<Real>(Value<Real>)>& finish) {
  // Up to 512 parts, so that neither stage is a long loop.
  static constexpr auto part_length = [](auto entries) { return quads_of(entries) / 512 + 8; };
  static constexpr auto parts_of = [](auto entries) {
    return (quads_of(entries) - 1) / part_length(entries) + 1;
  };
  const Value<u32> size = row.size();
  const auto sum_of_quad = [&](Value<u32> quad) {
    const Line<Real> terms = terms_of(quad);
    Value<Real> sum = terms[0];
    for (int k = 1; k < 4; ++k) {
      sum = sum + select(4 * quad + k < size, terms[k], 0);
    }
    return sum;
  };
  const Table parts = row.stages().keep(row, Stages::Count(parts_of), 1, [&](Value<u32> part) {
    const Value<u32> first = part * part_length(size);
    const Value<u32> end = min(first + part_length(size), quads_of(size));
    return compensated_sum<Real>(first, end, sum_of_quad).any();
  });
  const Stages::Count one([](auto entries) { return decltype(entries)(1); });
  const Table total = row.stages().keep(row, one, 1, [&](Value<u32> /*item*/) {
    const auto part = [&](Value<u32> k) { return Value<Real>(parts(k)); };
    return finish(compensated_sum<Real>(0, parts_of(size), part)).any();
  });
  return Value<Real>(total(0));
}

/// The range of a parameter that is the length of a vector.
inline constexpr Range vector_lengths{"a whole number from 1 to 2^30", 1, 0x1p30, false,
                                      Range::Kind::whole};

}  // namespace variate::sampling
