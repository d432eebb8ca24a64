#include "variate/runtime/backends/stream_gpu/api.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "variate/ir/support/error.hpp"
#include "variate/runtime/core/backend.hpp"

namespace variate::runtime::stream_gpu {
namespace {

/// After one of these, every call fails for as long as the process lives.
bool is_loss(Result result) {
  constexpr std::array others = {Result::ecc_uncorrectable, Result::contained,
                                 Result::illegal_address,   Result::launch_timeout,
                                 Result::failed_assertion,  Result::tensor_memory_leak,
                                 Result::client_terminated, Result::external_device};
  return std::ranges::count(others, result) > 0 ||
         (result >= Result::first_hardware_fault && result <= Result::launch_failed);
}

std::string_view cure_for(Result result) {
  if (result == Result::out_of_memory) {
    return "drop some buffers, or work in smaller parts";
  }
  if (result == Result::not_initialized) {
    return "after a fork, start a new process or use the device 'cpu'";
  }
  if (result == Result::invalid_image || result == Result::no_binary_for_gpu) {
    return "update the driver to the compiler's version";
  }
  if (result == Result::invalid_context) {
    return "make current the context that this was made in";
  }
  return is_loss(result) ? lost_device : "";
}

}  // namespace

void Api::check(Result result, std::string_view action) const {
  if (result != Result::success) {
    forget_failure();
    const std::string_view cure = cure_for(result);
    throw Error(fmt::format("{} cannot {}: {}{}{}", name, action, describe(result),
                            cure.empty() ? "" : "; ", cure));
  }
}

int device_at(const Api& api, int ordinal) {
  int device = 0;
  api.check(api.device_get(&device, ordinal), "find the device");
  return device;
}

int device_attribute(const Api& api, int ordinal, int attribute) {
  int value = 0;
  api.check(api.device_get_attribute(&value, attribute, device_at(api, ordinal)),
            "describe the device");
  return value;
}

std::string description_of(const Api& api, int ordinal, int multiprocessor_count_attribute) {
  std::array<char, 256> name{};
  api.check(api.device_get_name(name.data(), name.size() - 1, device_at(api, ordinal)),
            "name the device");
  return fmt::format("{}, {} multiprocessors", name.data(),
                     device_attribute(api, ordinal, multiprocessor_count_attribute));
}

}  // namespace variate::runtime::stream_gpu
