#include "variate/runtime/core/backend.hpp"

#include <chrono>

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

}  // namespace variate::runtime
