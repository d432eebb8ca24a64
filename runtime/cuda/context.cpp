#include "variate/runtime/cuda/context.hpp"

namespace variate::runtime::cuda {

Context::Context(DeviceHandle device) {
  check(driver().primary_context_retain(&handle_, device), "open the device");
  const Current current(*this);
  // With no flags, the stream keeps its order with the host program's default stream.
  check(driver().stream_create(&stream_, 0), "make a stream");
}

Context::Current::Current(const Context& context) {
  check(driver().context_push(context.handle_), "use the device");
}

Context::Current::~Current() {
  pop();
}

void Context::pop() noexcept {
  ContextHandle popped = nullptr;
  driver().context_pop(&popped);
}

void Context::synchronize() const {
  const Current current(*this);
  check(driver().stream_synchronize(stream_), "finish the queued work");
}

}  // namespace variate::runtime::cuda
