// What compare_algorithms.py calls through ctypes. An error ends the process, with its message.

#include <deque>

#include "tools/bench/algorithms/plain_loops.hpp"
#include "tools/bench/algorithms/works.hpp"
#include "variate/runtime/interop/dlpack.hpp"

namespace variate::bench {
namespace {

std::deque<std::function<void(void* stream)>>& works() {
  static auto& all = *new std::deque<std::function<void(void*)>>;
  return all;
}

int add(std::function<void(void*)> work) {
  works().push_back(std::move(work));
  return static_cast<int>(works().size()) - 1;
}

}  // namespace

extern "C" int open_own(const char* name, const DLTensor* const* given, int count) noexcept {
  std::vector<AnyTensor> tensors;
  tensors.reserve(count);
  for (const DLTensor* tensor : std::span(given, count)) {
    tensors.push_back(dlpack::borrow(*tensor));
  }
  return add([work = own_work(name, tensors), device = tensors[0].buffer().device()](void* stream) {
    const Guest guest(device, {.stream = stream});
    work();
  });
}

/// Returns -1 if there is no such loop.
extern "C" int open_loop(const char* name, const DLTensor* const* given, int count) noexcept {
  const PlainLoop loop = plain_loop(name);
  if (loop == nullptr) {
    return -1;
  }
  const DLTensor& x = *given[1];
  const LoopArrays arrays{.out = static_cast<float*>(given[0]->data),
                          .x = static_cast<const float*>(x.data),
                          .bias = static_cast<const float*>(given[count - 1]->data),
                          .rows = static_cast<std::size_t>(x.ndim > 1 ? x.shape[0] : 1),
                          .columns = static_cast<std::size_t>(x.shape[x.ndim - 1]),
                          .is_transposed = x.strides[x.ndim - 1] != 1};
  return add([=](void* /*stream*/) { loop(arrays); });
}

extern "C" void run(int work, void* stream) noexcept {
  works()[work](stream);
}

}  // namespace variate::bench
