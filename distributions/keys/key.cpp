#include "variate/distributions/keys/key.hpp"

#include "variate/distributions/keys/key_mixing.hpp"

namespace variate {

Key fold_in(Key key, u64 data) {
  return mixing::derive(key, data, mixing::for_fold_in);
}

std::vector<Key> split(Key key, u64 count) {
  std::vector<Key> keys;
  keys.reserve(count);
  for (u64 k = 0; k < count; ++k) {
    keys.push_back(mixing::derive(key, k, mixing::for_split));
  }
  return keys;
}

}  // namespace variate
