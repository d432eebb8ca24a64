#include "variate/ir/core/aes.hpp"

namespace variate::ir {
namespace {

/// Doubles in AES's field, whose polynomial is x^8 + x^4 + x^3 + x + 1.
constexpr u8 twice(u8 x) {
  return static_cast<u8>((x << 1) ^ (x >= 0x80 ? 0x1b : 0));
}

/// The S-box is an affine map of a byte's inverse.
constexpr u32 column_from(u8 inverse) {
  u8 s = 0x63;
  for (int count = 0; count < 5; ++count) {
    s ^= std::rotl(inverse, count);
  }
  const u32 once = s;
  const u32 doubled = twice(s);
  return doubled | once << 8 | once << 16 | (doubled ^ once) << 24;
}

constexpr std::array<u32, 256> derive_columns() {
  // The powers of 3 are all the bytes but 0, so opposite exponents give inverses.
  std::array<u8, 255> powers = {1};
  for (std::size_t k = 1; k < powers.size(); ++k) {
    powers[k] = powers[k - 1] ^ twice(powers[k - 1]);
  }
  std::array<u32, 256> columns = {column_from(0)};
  for (std::size_t k = 0; k < powers.size(); ++k) {
    columns[powers[k]] = column_from(powers[(powers.size() - k) % powers.size()]);
  }
  return columns;
}

}  // namespace

const std::array<u32, 256>& aes_columns() {
  static constexpr std::array<u32, 256> columns = derive_columns();
  return columns;
}

}  // namespace variate::ir
