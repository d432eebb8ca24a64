#include "variate/distributions/samplers/vector/wishart.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include <fmt/core.h>

#include "variate/distributions/model/param_text.hpp"
#include "variate/distributions/model/stages.hpp"
#include "variate/distributions/params/covariance.hpp"
#include "variate/distributions/samplers/real/normal.hpp"
#include "variate/distributions/samplers/vector/parts/one_word_gamma.hpp"

namespace variate {
namespace {

using sampling::quads_of;

/// How far df must lie above the side less 1, for a kernel to see that it does.
constexpr double least_excess = 0x1p-60;

/// Matrices are cut into blocks of four by four, so that each number that is loaded is used four
/// times. A block is one line in row-major order, and is 0 where it hangs over the matrix.
constexpr int block_size = 16;
constexpr auto blocks_of = [](auto side) { return quads_of(side) * quads_of(side); };
constexpr auto lower_blocks_of = [](auto side) { return (blocks_of(side) + quads_of(side)) / 2; };

/// A block on or below the diagonal. To number these, each short row of them is joined to a long
/// one, which makes a rectangle.
struct LowerBlock {
  Value<u32> down;
  Value<u32> across;

  static LowerBlock at(Value<u32> number, Value<u32> quads) {
    const Value<u32> pair = number / (quads + 1);
    const Value<u32> place = number % (quads + 1);
    return {select(place <= pair, pair, quads - 1 - pair).named("down"),
            select(place <= pair, place, place - pair - 1).named("across")};
  }

  Value<u32> number(Value<u32> quads) const {
    return select(2 * down < quads, down * (quads + 1),
                  (quads - down) * (quads + 2) - (quads + 1)) +
           across;
  }
};

template <class Real>
Line<Real> block_of(const std::function<Value<Real>(int row, int column)>& entry) {
  return Line<Real>::generate(block_size, [&](int k) { return entry(k / 4, k % 4); });
}

template <class Real>
void store_block(const Row& row, Value<u32> down, Value<u32> across, const Line<Real>& block) {
  for (int i = 0; i < 4; ++i) {
    const Line<Real> line = Line<Real>::generate(4, [&](int j) { return block[4 * i + j]; });
    row.store_four(4 * down + i, across, line.any());
  }
}

/// The sum of left(k)^T right(k) over those blocks. Each entry adds its products in the order of
/// k, so swapping the two sides transposes the result to the bit.
template <class Real>
Line<Real> inner_product(Value<u32> begin, Value<u32> end, Value<u32> side,
                         const sampling::Table& left, const sampling::Table& right) {
  Var<Line<Real>> sums(block_of<Real>([](int /*row*/, int /*column*/) { return 0; }), "sums");
  sampling::repeat(begin, end, [&](Value<u32> k) {
    const Line<Real> a(left(k));
    const Line<Real> b(right(k));
    const Line<Real> before = sums;
    const auto depth = static_cast<int>(std::min(side.comptime().value_or(4), 4U));
    sums = block_of<Real>([&](int row, int column) {
      Value<Real> sum = before[4 * row + column];
      for (int step = 0; step < depth; ++step) {
        sum = fma(a[4 * step + row], b[4 * step + column], sum);
      }
      return sum;
    });
  });
  return sums;
}

/// A block of Bartlett's triangle, on or below the diagonal. Each entry has the slot of its place.
template <class Real>
Line<Real> draw_block(const Row& row, const sampling::DoubleFloat<Real>& df, Value<u32> down,
                      Value<u32> across) {
  std::vector<Value<Real>> entries;
  for (int k = 0; k < 4; ++k) {
    const Value<bool> exists = 4 * down + k < row.size();
    const Value<u32> number = min(4 * down + k, row.size() - 1);
    const Value<u32> quad = number * quads_of(row.size()) + across;
    const Line<Real> normals = row.draw_four<Real>(Normal{}, quad);
    Var<Real> diagonal(normals[k], "diagonal");
    if_(exists && down == across, [&] {
      const Value<Real> shape = max((df.head - cast<Real>(number)) + df.rest, least_excess) * 0.5;
      diagonal = sqrt(2 * row.draw<Real>(sampling::OneWordGamma{shape}, 4 * quad + k));
    });
    for (int column = 0; column < 4; ++column) {
      const Value<Real> entry = column == k ? diagonal.read() : normals[column];
      entries.push_back(select(column > k ? exists && down != across : exists, entry, 0));
    }
  }
  return Line<Real>(entries);
}

}  // namespace

Description Wishart::describe() {
  return {
      .name = "wishart",
      .params = {{"df", &Wishart::df, range::positive,
                  "the degrees of freedom: above the side of scale, less 1"},
                 {"scale", &Wishart::scale, range::finite,
                  "the mean over df: symmetric and positive semidefinite", 2}},
      .summary = "scatter matrices of correlated normals",
      .support = "symmetric matrices that are positive semidefinite to within rounding",
      .method = "Bartlett's decomposition, and a pivoted Cholesky factor that is made on the host",
      .limits =
          "a side of at most 4,096; a sample costs its cube, and in a bundle or an export its "
          "fourth power",
      .sample = Sample::matrix,
      .staged_from = 5,
      .example = "df=5 scale=2,1,1,3"};
}

void Wishart::check(DType dtype) const {
  covariance_factor(scale.array(), "scale");
  if (!df.is_on_host() || element_count(df.shape()) == 0 || scale.array().size() == 0) {
    return;
  }
  const Number least = df.is_array() ? df.array().least() : df.number();
  const Number most = df.is_array() ? df.array().greatest() : df.number();
  const u64 side = scale.shape().back();
  if (least - static_cast<Number>(side - 1) < least_excess) {
    throw InputError(fmt::format("df must be above {0} for a {1}x{1} scale, not {2}; raise it",
                                 side == 1 ? "2^-60" : fmt::format("{}", side - 1), side,
                                 sampling::exact_text(least)));
  }
  // An entry of the diagonal is a chi-square times a variance, and no other entry is larger.
  const Number variance = std::max(scale.array().greatest(), Number{0});
  const Number reach = most + 2 * std::sqrt(most * 45) + 2 * 45;
  require_room(real_for(dtype), 0, 4 * reach);
  require_room(dtype, variance * std::max<Number>(most, 1), variance * reach);
  NoiseCheck noise(dtype);
  noise.shows({variance * (least + 2), variance * std::sqrt(2 * (least + 2))});
  noise.require_some();
}

template <class Real>
void Wishart::fill_row(const Row& row) const {
  const Value<u32> side = row.size();
  const Value<u32> quads = quads_of(side);
  const auto degrees = sampling::DoubleFloat<Real>::of(df);
  row.require((degrees.head - cast<Real>(side - 1)) + degrees.rest >= least_excess &&
              degrees.head <= sampling::greatest_shape<Real>);
  const auto clamped = [&](Value<u32> quad, int k) { return min(4 * quad + k, side - 1); };
  const auto factor_at = [&](Value<u32> entry, Value<u32> column) {
    return scale[entry * (side + 1) + column].template factor<Real>();
  };
  const sampling::Stages::Count blocks(blocks_of);
  const sampling::Stages::Count lower_blocks(lower_blocks_of);
  const auto column_of = [&](const sampling::Table& table, Value<u32> across) {
    return [&table, quads, across](Value<u32> down) { return table(down * quads + across); };
  };

  const sampling::Table triangle =
      row.stages().keep(row, lower_blocks, block_size, [&](Value<u32> number) {
        const LowerBlock block = LowerBlock::at(number, quads);
        return draw_block(row, degrees, block.down, block.across).any();
      });

  // The factor's transpose, in blocks that the product can load whole.
  const sampling::Table factor = row.stages().keep(row, blocks, block_size, [&](Value<u32> block) {
    const auto entry = [&](int down, int across) {
      return factor_at(clamped(block % quads, across), clamped(block / quads, down));
    };
    return block_of<Real>(entry).any();
  });

  // The transpose of F A.
  const sampling::Table root = row.stages().keep(row, blocks, block_size, [&](Value<u32> block) {
    const Value<u32> down = block / quads;
    const auto drawn = [&](Value<u32> k) { return triangle(LowerBlock{k, down}.number(quads)); };
    const Line<Real> sums =
        inner_product<Real>(down, quads, side, drawn, column_of(factor, block % quads));
    // No product of two of these is subnormal.
    constexpr Real least = sizeof(Real) == 4 ? 0x1p-62 : 0x1p-510;
    return select(abs(sums) < least, 0, sums).any();
  });

  row.stages().finish(row, lower_blocks, [&](Value<u32> number) {
    const LowerBlock own = LowerBlock::at(number, quads);
    const Value<u32> down = own.down;
    const Value<u32> across = own.across;
    const Line<Real> sums =
        inner_product<Real>(0, quads, side, column_of(root, down), column_of(root, across));
    const Line<Real> block = block_of<Real>([&](int i, int j) {
      const Value<Real> first = factor_at(clamped(down, i), side);
      const Value<Real> both = flush_tiny(first * factor_at(clamped(across, j), side));
      return flush_tiny(sums[4 * i + j] * both);
    });
    store_block(row, down, across, block);
    if_(down != across, [&] {
      const Line<Real> mirrored = block_of<Real>([&](int i, int j) { return block[4 * j + i]; });
      store_block(row, across, down, mirrored);
    });
  });
}

template void Wishart::fill_row<float>(const Row&) const;
template void Wishart::fill_row<double>(const Row&) const;

}  // namespace variate
