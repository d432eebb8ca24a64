#include "variate/runtime/support/hash.hpp"

#include <doctest/doctest.h>

namespace variate::runtime {
namespace {

TEST_CASE("hash: the digest is XXH3's, however the bytes are cut") {
  CHECK(Hasher().digest().hex() == "99aa06d3014798d86001c324468d497f");

  const std::string bytes(5'000, 'x');
  Hasher whole;
  whole.add(bytes);
  Hasher pieces;
  pieces.add(bytes.data(), 7);
  CHECK(pieces.digest() != whole.digest());
  pieces.add(bytes.substr(7));
  CHECK(pieces.digest() == whole.digest());
}

}  // namespace
}  // namespace variate::runtime
