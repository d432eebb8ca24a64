#include "variate/runtime/inspect/explore/pack.hpp"

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

namespace variate::runtime {
namespace {

/// A shorter repeat would take more room than its characters.
constexpr std::size_t shortest_repeat = 8;
constexpr int most_candidates = 16;
constexpr std::size_t nowhere = std::string_view::npos;

struct Repeat {
  std::size_t length = 0;
  std::size_t distance = 0;
};

/// For each place, the last one before it whose next few characters have the same hash.
std::vector<std::size_t> link_alike_places(std::string_view text) {
  constexpr std::size_t hashes = 1 << 18;
  std::vector<std::size_t> latest(hashes, nowhere);
  std::vector<std::size_t> earlier(text.size());
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::size_t hash = std::hash<std::string_view>()(text.substr(at, shortest_repeat));
    earlier[at] = std::exchange(latest[hash % hashes], at);
  }
  return earlier;
}

Repeat longest_repeat(std::string_view text, std::size_t at,
                      const std::vector<std::size_t>& earlier) {
  const std::string_view rest = text.substr(at);
  Repeat best;
  std::size_t from = earlier[at];
  for (int k = 0; k < most_candidates && from != nowhere; ++k, from = earlier[from]) {
    // Most candidates fail this, which is quicker to see than their length.
    if (best.length == rest.size() || text[from + best.length] != rest[best.length]) {
      continue;
    }
    const std::size_t length = std::ranges::mismatch(rest, text.substr(from)).in1 - rest.begin();
    if (length > best.length) {
      best = {length, at - from};
    }
  }
  return best;
}

std::string digits_of(std::size_t number) {
  std::string digits;
  for (; number >= 32; number /= 32) {
    digits += static_cast<char>('?' + 32 + number % 32);
  }
  return digits + static_cast<char>('?' + number);
}

}  // namespace

std::string pack(std::string_view text) {
  const std::vector<std::size_t> earlier = link_alike_places(text);
  std::string packed;
  std::size_t done = 0;
  const auto write = [&](std::size_t end, Repeat repeat) {
    packed += digits_of(end - done);
    packed += text.substr(done, end - done);
    packed += digits_of(repeat.length) + digits_of(repeat.distance);
    done = end + repeat.length;
  };
  for (std::size_t at = 0; at < text.size(); at = std::max(at + 1, done)) {
    if (const Repeat repeat = longest_repeat(text, at, earlier); repeat.length >= shortest_repeat) {
      write(at, repeat);
    }
  }
  write(text.size(), {});
  return packed;
}

}  // namespace variate::runtime
