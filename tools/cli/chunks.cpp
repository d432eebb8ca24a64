#include "tools/cli/chunks.hpp"

#include <future>

namespace variate::cli {
namespace {

/// The interpreter is so slow that a whole chunk would keep its reader waiting.
constexpr u64 interpreted_chunk_size = u64{1} << 14;

/// Room for one chunk on the device, and on the host where that is another place.
class Slot {
 public:
  Slot(const Device& device, DType dtype, u64 capacity) : buffer_(device.empty(dtype, capacity)) {}

  /// The values from `start` on, as many as fit. They last until the next call.
  Elements make(const Request& request, u64 start) {
    const AnyBuffer part = buffer_.slice(0, std::min(buffer_.size(), request.count - start));
    FillOptions options = request.options;
    options.first += start;
    fill(part, request.distribution, request.key, options);
    if (part.host_data() != nullptr) {
      part.device().synchronize();
      return {part.dtype(), part.host_data(), part.size()};
    }
    copy_.resize(part.size_bytes());
    part.read_bytes(copy_);
    return {part.dtype(), copy_.data(), part.size()};
  }

 private:
  AnyBuffer buffer_;
  std::vector<std::byte> copy_;
};

}  // namespace

void for_each_chunk(const Request& request, const Device& device, const ChunkVisitor& inspect,
                    const ChunkVisitor& consume) {
  if (request.count == 0) {
    return;
  }
  const bool is_interpreted = device.info().kind == DeviceKind::interpreter;
  const u64 most = is_interpreted ? interpreted_chunk_size : chunk_bytes / size_of(request.dtype);
  const u64 capacity = std::min(most, request.count);
  std::array slots = {Slot(device, request.dtype, capacity), Slot(device, request.dtype, capacity)};
  const auto make = [&](u64 start) {
    const Elements chunk = slots[start / capacity % 2].make(request, start);
    inspect(chunk);
    return chunk;
  };

  Elements chunk = make(0);
  for (u64 start = capacity; start < request.count; start += capacity) {
    std::future<Elements> next = std::async(std::launch::async, make, start);
    consume(chunk);
    chunk = next.get();
  }
  consume(chunk);
}

}  // namespace variate::cli
