#include "variate/runtime/core/backend.hpp"

#include <chrono>
#include <utility>

#include <fmt/core.h>

namespace variate::runtime {

std::unique_ptr<Memory> Backend::borrow(void* /*handle*/, u64 /*bytes*/) {
  throw InputError(info().name + " cannot borrow memory; make a buffer on it, and write to that");
}

double Backend::time(const std::function<void()>& work) {
  synchronize();
  const auto start = std::chrono::steady_clock::now();
  work();
  synchronize();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void check_device_index(std::string_view backend, int index, std::size_t count) {
  if (std::cmp_greater_equal(index, count)) {
    throw InputError(
        fmt::format("there is no device {0}:{1}; the last is {0}:{2}", backend, index, count - 1));
  }
}

}  // namespace variate::runtime
