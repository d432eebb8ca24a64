#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace variate::runtime {

/// A 128-bit XXH3 hash. It guards against accidents, not against an adversary.
struct Digest {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  /// The 32 digits that `xxh128sum` prints.
  std::string hex() const;

  auto operator<=>(const Digest&) const = default;
};

/// Hashes bytes that arrive in pieces. How they are cut into pieces does not matter.
class Hasher {
 public:
  Hasher();
  ~Hasher();
  Hasher(Hasher&&) noexcept;
  Hasher& operator=(Hasher&&) noexcept;

  void add(const void* bytes, std::size_t size);
  void add(std::string_view bytes) { add(bytes.data(), bytes.size()); }

  /// Adds the length and then the bytes, so that ("ab", "c") and ("a", "bc") differ.
  void add_field(std::string_view bytes);

  /// The hash of all that was added so far.
  Digest digest() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

Digest hash_of(std::string_view bytes);

}  // namespace variate::runtime
