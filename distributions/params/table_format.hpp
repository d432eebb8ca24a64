#pragma once

#include "variate/ir/core/type.hpp"

namespace variate::sampling {

/// The layout of a table of quantiles, which is rows of `terms` words as wide as the dtype's Real.
///
/// Read as signed, a random word is its distance from the nearer end of the words' range, which is
/// a tail probability p. The bits of the float `key_scale * p + key_bias` are called its key. The
/// key's exponent and first few fraction bits, with the side, pick a *cell*. Most cells hold a
/// polynomial in the float's distance from the cell's start. The others name a run of *pieces*,
/// which are searched. A piece's argument is the count of keys from its first, as a share of a
/// binade. The outermost cells share the pieces of the tail, whose keys have no bias.
///
/// The cells come first, from the tails inward, with the two sides taking turns. Then comes a row
/// that starts with the centre, which is added to each cell's value. Then each piece has two rows:
/// the fields below, and its polynomial.
struct TableFormat {
  /// With these, cells start at 2, so the low four bits of the exponent count their binades.
  static constexpr double key_scale = 0x1p17;
  static constexpr double key_bias = 2;
  static constexpr int binades = 15;
  /// In the tails, f32 and narrower dtypes take so many more bits than one word has.
  static constexpr int extra_bits = 12;
  /// A piece of a tail is wider than a cell, so its keys have fewer bits. The step from one key to
  /// the next must outweigh the rounding in a polynomial, or values might fall as the word rises.
  static constexpr int dropped_tail_bits = 7;

  /// The words of a cell that has pieces. Its last word has all bits set, as no coefficient does.
  static constexpr int first_piece = 0;
  static constexpr int piece_count = 1;
  static constexpr int is_tail = 2;

  /// A piece's value is base + scale * polynomial, kept between the base and the limit.
  static constexpr int first_key = 0;
  static constexpr int base = 1;
  static constexpr int scale = 2;
  static constexpr int limit = 3;

  explicit TableFormat(DType dtype)
      : own_bits(bits_of(dtype)),
        terms(own_bits == 64 ? 8 : 4),
        cell_bits(own_bits == 16 ? 2 : 4) {}

  /// The last two are for the probabilities next to a half.
  u32 cells() const { return 2 * ((binades << cell_bits) + 1); }
  u32 centre_row() const { return cells(); }
  DType word() const { return own_bits == 64 ? DType::u64 : DType::u32; }

  int own_bits;
  int terms;
  /// A binade has 2^cell_bits cells on each side.
  int cell_bits;
};

}  // namespace variate::sampling
