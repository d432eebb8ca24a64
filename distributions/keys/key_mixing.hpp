#pragma once

#include "variate/ir/core/type.hpp"

/// How one key is derived from another. `Word` is u64 on the host and `Value<u64>` in a kernel, so
/// that both derive the same keys.
namespace variate::mixing {

/// Constants that keep the uses of a key apart: the fractional bits of the roots of 2, 3, 5 and 7.
inline constexpr u64 for_fold_in = 0x6a09e667f3bcc908;
inline constexpr u64 for_split = 0xbb67ae8584caa73b;
inline constexpr u64 for_side_sequence = 0x3c6ef372fe94f82b;
inline constexpr u64 for_seeding = 0xa54ff53a5f1d36f1;
/// The same of 13 and 17.
inline constexpr u64 for_streams = 0x9b05688c2b3e6c1f;
inline constexpr u64 for_samplers_streams = 0x1f83d9abfb41bd6b;

/// A bijection in which each input bit reaches every output bit: Stafford's Mix13, which also ends
/// SplitMix64.
template <class Word>
Word mix(Word x) {
  x = (x ^ (x >> 30U)) * u64{0xbf58476d1ce4e5b9};
  x = (x ^ (x >> 27U)) * u64{0x94d049bb133111eb};
  return x ^ (x >> 31U);
}

/// A Feistel network, so for one `data` no two keys ever give the same key.
template <class AnyKey, class Word>
AnyKey derive(AnyKey key, Word data, u64 purpose) {
  const Word tweak = mix(data + purpose);
  for (u64 round = 1; round <= 2; ++round) {
    key.seed = key.seed + mix(key.stream + (tweak + round * purpose));
    key.stream = key.stream + mix(key.seed ^ (data + round * purpose));
  }
  return key;
}

}  // namespace variate::mixing
