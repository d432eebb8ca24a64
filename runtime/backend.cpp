#include "variate/runtime/backend.hpp"

#include <chrono>

namespace variate::runtime {

double Backend::time(const std::function<void()>& work) {
  synchronize();
  const auto start = std::chrono::steady_clock::now();
  work();
  synchronize();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace variate::runtime
