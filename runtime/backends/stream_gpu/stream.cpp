#include "variate/runtime/backends/stream_gpu/stream.hpp"

#include "variate/runtime/core/guest.hpp"

namespace variate::runtime::stream_gpu {

Stream::Stream(const Backend& owner, std::unique_ptr<Gpu> gpu)
    : owner_(owner), gpu_(std::move(gpu)) {
  const Current current(*this);
  const BesideCapture beside_capture(*this);
  // With no flags, the stream keeps its order with the host program's default stream.
  api().check(api().stream_create(&own_, 0), "make a stream");
  api().check(api().stream_create(&follower_, non_blocking_stream), "make a stream");
  api().check(api().event_create(&event_, untimed_event), "make an event");
}

Stream::Current::Current(const Stream& stream) : gpu_(stream.gpu()) {
  gpu_.api().home.check(gpu_.api().name);
  gpu_.api().check(gpu_.enter(previous_), "use the device");
}

Stream::BesideCapture::BesideCapture(const Stream& stream) noexcept : api_(stream.api()) {
  api_.exchange_capture_mode(&mode_);
}

bool Stream::is_hosts() const {
  return host_of(owner_) != nullptr;
}

StreamHandle Stream::handle() const {
  const Host* host = host_of(owner_);
  return host == nullptr ? own_ : static_cast<StreamHandle>(host->stream);
}

void Stream::synchronize() const {
  const Current current(*this);
  if (is_capturing()) {
    throw InputError("a stream cannot be waited for while it is captured; end the capture first");
  }
  const BesideCapture beside_capture(*this);
  api().check(api().stream_synchronize(handle()), "finish the queued work");
}

bool Stream::is_capturing() const {
  StreamHandle stream = handle();
  int status = 0;
  if (stream != own_ && stream != nullptr) {
    api().check(api().stream_is_capturing(stream, &status), "use the caller's stream");
  }
  return status != 0;
}

void Stream::follow_host() const {
  const std::scoped_lock lock(event_mutex_);
  api().check(api().event_record(event_, handle()), "use the caller's stream");
  api().check(api().stream_wait_event(follower_, event_, 0), "use the caller's stream");
}

void Stream::wait_for_followed() const {
  const BesideCapture beside_capture(*this);
  api().check(api().stream_synchronize(follower_), "finish the queued work");
}

}  // namespace variate::runtime::stream_gpu
