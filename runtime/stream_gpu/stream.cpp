#include "variate/runtime/stream_gpu/stream.hpp"

namespace variate::runtime::stream_gpu {

Stream::Stream(std::unique_ptr<Gpu> gpu) : gpu_(std::move(gpu)) {
  const Current current(*this);
  // With no flags, the stream keeps its order with the host program's default stream.
  api().check(api().stream_create(&handle_, 0), "make a stream");
}

Stream::Current::Current(const Stream& stream) : gpu_(stream.gpu()) {
  gpu_.api().check(gpu_.enter(previous_), "use the device");
}

void Stream::synchronize() const {
  const Current current(*this);
  api().check(api().stream_synchronize(handle_), "finish the queued work");
}

}  // namespace variate::runtime::stream_gpu
