#include "tools/bench/contender.hpp"

#include "tools/cli/commands/timing.hpp"

namespace variate::bench {
namespace {

/// Reads evenly spaced pieces, which include the first value and the last.
cli::Moments moments_of(const AnyBuffer& buffer) {
  constexpr u64 most_piece_size = u64{1} << 18;
  const u64 piece_size = std::min(buffer.size(), most_piece_size);
  const u64 pieces = std::min<u64>(16, buffer.size() / piece_size);
  cli::Statistics statistics(pieces * piece_size);
  std::vector<std::byte> bytes(piece_size * size_of(buffer.dtype()));
  for (u64 k = 0; k < pieces; ++k) {
    const u64 start = (buffer.size() - piece_size) * k / std::max<u64>(pieces - 1, 1);
    buffer.slice(start, piece_size).read_bytes(bytes);
    statistics.add({buffer.dtype(), bytes.data(), piece_size});
  }
  return statistics.moments();
}

}  // namespace

double Work::param(std::string_view name) const {
  return static_cast<double>(
      distribution.params()[distribution.family().find_param(name)].number());
}

Contender contender_on(const AnyBuffer& out, std::string library, std::string name,
                       const std::function<void()>& launch) {
  const auto output = [=] {
    cli::plain_fills(out).front()();
    out.device().synchronize();  // A peer's work is not on the device's queue.
    launch();
    return moments_of(out);
  };
  return {std::move(library), std::move(name), cli::timed_on(out.device(), launch), output};
}

}  // namespace variate::bench
