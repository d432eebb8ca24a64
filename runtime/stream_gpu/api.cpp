#include "variate/runtime/stream_gpu/api.hpp"

#include <array>

#include <fmt/core.h>

#include "variate/ir/error.hpp"

namespace variate::runtime::stream_gpu {

void Api::check(Result result, std::string_view action) const {
  if (result != Result::success) {
    throw Error(fmt::format("{} cannot {}: {}", name, action, describe(result)));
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

std::string model_name(const Api& api, int ordinal) {
  std::array<char, 256> name{};
  api.check(api.device_get_name(name.data(), name.size() - 1, device_at(api, ordinal)),
            "name the device");
  return name.data();
}

}  // namespace variate::runtime::stream_gpu
