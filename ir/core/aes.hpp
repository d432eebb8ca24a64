#pragma once

#include <array>
#include <bit>

#include "variate/ir/core/type.hpp"

namespace variate::ir {

/// Internal, like all of this header. A block of AES is four words, each a column of FIPS 197's
/// state with row 0 in its lowest byte.
inline constexpr int aes_words = 4;

/// For a byte in row 0, the column that SubBytes and MixColumns make of it. Byte 1 is the S-box.
const std::array<u32, 256>& aes_columns();

/// The meaning of `aes_round`, for the host's words and for a kernel's. `columns` is indexed like
/// `aes_columns`.
template <class Word, class Columns>
std::array<Word, aes_words> round_of_aes(const std::array<Word, aes_words>& state,
                                         std::array<Word, aes_words> key, bool is_last,
                                         const Columns& columns) {
  using std::rotl;
  for (int column = 0; column < aes_words; ++column) {
    for (int row = 0; row < 4; ++row) {
      const Word mixed = columns[(state[(column + row) % aes_words] >> (8 * row)) & 0xff];
      key[column] = key[column] ^ rotl(is_last ? (mixed >> 8) & 0xff : mixed, 8 * row);
    }
  }
  return key;
}

}  // namespace variate::ir
