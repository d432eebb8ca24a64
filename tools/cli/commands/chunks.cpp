#include "tools/cli/commands/chunks.hpp"

#include <future>

namespace variate::cli {
namespace {

/// The interpreter is slow, so it makes smaller chunks to start the output sooner.
constexpr u64 interpreted_chunk_size = u64{1} << 14;

/// Cuts an array into boxes that follow each other in row-major order. A box is a range along one
/// axis, with all of each later axis.
class Boxes {
 public:
  Boxes(const Shape& shape, u64 capacity) : shape_(shape), axis_(shape.size() - 1) {
    while (axis_ > 0 && slice_size_ * shape[axis_] <= capacity) {
      slice_size_ *= shape[axis_--];
    }
    slices_ = capacity / slice_size_;
  }

  /// Where the box that starts at that element lies.
  Shape origin_at(u64 start) const {
    Shape origin = shape_;
    for (std::size_t axis = shape_.size(); axis-- > 0; start /= shape_[axis]) {
      origin[axis] = start % shape_[axis];
    }
    return origin;
  }

  Shape shape_at(const Shape& origin) const {
    Shape box = shape_;
    std::fill_n(box.begin(), axis_, 1);
    box[axis_] = std::min(slices_, shape_[axis_] - origin[axis_]);
    return box;
  }

 private:
  Shape shape_;
  std::size_t axis_;
  u64 slice_size_ = 1;
  u64 slices_ = 0;
};

/// A buffer for one chunk on the device, with a copy on the host if the host cannot address it.
class Slot {
 public:
  Slot(const Device& device, DType dtype, u64 capacity) : buffer_(device.empty(dtype, capacity)) {}

  /// The values from `start` on, as many as fit. They last until the next call.
  Elements make(const Request& request, u64 start) {
    const Boxes boxes(request.shape, buffer_.size());
    FillOptions options = request.options;
    options.shard = {request.shape, boxes.origin_at(start)};
    const Shape shape = boxes.shape_at(options.shard.origin);
    const AnyBuffer part = buffer_.slice(0, element_count(shape));
    fill(AnyTensor(part, shape), request.distribution, request.key, options);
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

u64 chunk_capacity(const Request& request, const Device& device) {
  const bool is_interpreted = device.info().kind == DeviceKind::interpreter;
  const u64 most = is_interpreted ? interpreted_chunk_size : chunk_bytes / size_of(request.dtype);
  return std::min(most, request.count);
}

}  // namespace

void prepare_chunks(const Request& request, const Device& device) {
  if (request.count == 0) {
    return;
  }
  const Boxes boxes(request.shape, chunk_capacity(request, device));
  FillOptions options = request.options;
  options.shard = {request.shape, boxes.origin_at(0)};
  const Shape shape = boxes.shape_at(options.shard.origin);
  const AnyTensor out(device.empty(request.dtype, element_count(shape)), shape);
  const PreparedFill prepared(out, request.distribution, options);
}

void for_each_chunk(const Request& request, const Device& device, const ChunkVisitor& inspect,
                    const ChunkVisitor& consume) {
  if (request.count == 0) {
    return;
  }
  const u64 capacity = chunk_capacity(request, device);
  std::array slots = {Slot(device, request.dtype, capacity), Slot(device, request.dtype, capacity)};
  u64 chunks = 0;
  const auto make = [&](u64 start) {
    const Elements chunk = slots[chunks++ % 2].make(request, start);
    inspect(chunk);
    return chunk;
  };

  Elements chunk = make(0);
  for (u64 start = chunk.count; start < request.count; start += chunk.count) {
    std::future<Elements> next = std::async(std::launch::async, make, start);
    consume(chunk);
    chunk = next.get();
  }
  consume(chunk);
}

}  // namespace variate::cli
