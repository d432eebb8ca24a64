#pragma once

#include <algorithm>
#include <bit>
#include <string_view>

#include "variate/distributions/params/array.hpp"

namespace variate {

/// For each n x n matrix in the last two axes, n rows of n + 1 numbers: a row of a matrix F whose
/// F F^T is the correlation matrix, and then the standard deviation.
///
/// Throws an InputError that says why, unless each matrix is symmetric and positive semidefinite to
/// within the rounding of its dtype.
Array covariance_factor(const Array& covariance, std::string_view param_name = "cov");

/// The layout of one factor for a tiled product. The table has a place for each entry, in an order
/// that brings together those whose last columns are all 0. Each row has a number for each place.
struct FactorTiles {
  static constexpr u32 entry_row = 0;
  static constexpr u32 deviation_row = 1;
  /// How many columns the place's tile needs.
  static constexpr u32 depth_row = 2;
  static constexpr u32 first_column = 3;
  static constexpr u32 column_multiple = 16;

  explicit FactorTiles(u64 entries)
      : width(std::clamp<u64>(std::bit_ceil(entries), 32, 128)),
        places((entries + width - 1) / width * width),
        columns((entries + column_multiple - 1) / column_multiple * column_multiple) {}

  /// The places of a tile.
  u64 width;
  u64 places;
  u64 columns;
};

/// That table, for an array of one matrix.
Array factor_tiles(const Array& covariance);

}  // namespace variate
