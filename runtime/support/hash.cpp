#include "variate/runtime/support/hash.hpp"

#define XXH_INLINE_ALL
#include <fmt/core.h>
#include <xxhash.h>

namespace variate::runtime {

std::string Digest::hex() const {
  return fmt::format("{:016x}{:016x}", high, low);
}

struct Hasher::State {
  XXH3_state_t xxh3;
};

Hasher::Hasher() : state_(std::make_unique<State>()) {
  XXH3_128bits_reset(&state_->xxh3);
}

Hasher::~Hasher() = default;
Hasher::Hasher(Hasher&&) noexcept = default;
Hasher& Hasher::operator=(Hasher&&) noexcept = default;

void Hasher::add(const void* bytes, std::size_t size) {
  XXH3_128bits_update(&state_->xxh3, bytes, size);
}

void Hasher::add_field(std::string_view bytes) {
  const std::uint64_t size = bytes.size();
  add(&size, sizeof size);
  add(bytes);
}

Digest Hasher::digest() const {
  const XXH128_hash_t hash = XXH3_128bits_digest(&state_->xxh3);
  return {.high = hash.high64, .low = hash.low64};
}

Digest hash_of(std::string_view bytes) {
  Hasher hasher;
  hasher.add(bytes);
  return hasher.digest();
}

}  // namespace variate::runtime
