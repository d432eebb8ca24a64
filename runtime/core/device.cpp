#include "variate/runtime/core/device.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <mutex>

#include <fmt/core.h>
#include <unistd.h>

#include "variate/ir/support/float_mode.hpp"
#include "variate/ir/support/suggest.hpp"
#include "variate/runtime/backends/backends.hpp"
#include "variate/runtime/support/exit.hpp"

namespace variate {
namespace {

const runtime::BackendEntry& find_backend(std::string_view name) {
  std::vector<std::string_view> names;
  for (const runtime::BackendEntry& entry : runtime::backends()) {
    names.push_back(entry.name);
  }
  return runtime::backends()[find_name("device", name, names)];
}

/// Listing Vulkan's devices starts every driver, software ones too. That takes time and memory, and
/// leaves threads on which a forked child crashes as it exits. So it is not done on speculation.
bool may_have_gpu() {
  const std::array nodes = {"/dev/nvidiactl", "/dev/kfd", "/dev/dri", "/dev/dxg", "/dev/mali0"};
  return std::ranges::any_of(nodes, [](const char* node) { return access(node, F_OK) == 0; });
}

int parse_index(std::string_view name, std::size_t colon) {
  if (colon == std::string_view::npos) {
    return 0;
  }
  const char* end = name.data() + name.size();
  int index = -1;
  if (std::from_chars(name.data() + colon + 1, end, index).ptr != end || index < 0) {
    throw InputError(
        fmt::format("the device {} needs a number from 0 after its colon", in_quotes(name)));
  }
  return index;
}

}  // namespace

Device Device::open(std::string_view name, const DeviceOptions& options) {
  const std::size_t colon = name.find(':');
  const runtime::BackendEntry& entry = find_backend(name.substr(0, colon));
  const int index = parse_index(name, colon);

  using Opened =
      std::map<std::tuple<std::string_view, int, DeviceOptions>, std::shared_ptr<runtime::Backend>>;
  static auto& opened = *new Opened;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  // Only the CPU has options, and a GPU must not become two devices over them.
  std::shared_ptr<runtime::Backend>& backend =
      opened[{entry.name, index, entry.name == "cpu" ? options : DeviceOptions{}}];
  if (!backend) {
    const ir::DefaultFloatMode float_mode;  // A driver's threads inherit it.
    backend = entry.open(index, options);
    runtime::watch_for_exit();
  }
  return Device(backend);
}

Device Device::best(const DeviceOptions& options) {
  const ir::DefaultFloatMode float_mode;
  for (const runtime::BackendEntry& entry : runtime::backends()) {
    if (entry.name == "cpu" || (entry.name == "vulkan" && !may_have_gpu())) {
      break;
    }
    for (const DeviceInfo& device : entry.list()) {
      if (device.kind == DeviceKind::gpu && !device.is_software && device.problem.empty()) {
        return open(device.name);
      }
    }
  }
  return open("cpu", options);
}

std::vector<DeviceInfo> Device::list() {
  const ir::DefaultFloatMode float_mode;
  std::vector<DeviceInfo> all;
  for (const runtime::BackendEntry& entry : runtime::backends()) {
    const std::vector<DeviceInfo> devices = entry.list();
    all.insert(all.end(), devices.begin(), devices.end());
  }
  return all;
}

const DeviceInfo& Device::info() const {
  return backend_->info();
}

AnyBuffer Device::borrow(void* handle, DType dtype, u64 size) const {
  const bool is_aligned = reinterpret_cast<std::uintptr_t>(handle) % size_of(dtype) == 0;
  if (size > 0 && (handle == nullptr || (!is_aligned && info().kind == DeviceKind::gpu))) {
    throw InputError(
        fmt::format("cannot borrow {} values at {}; give memory that is aligned to {} bytes",
                    name_of(dtype), handle, size_of(dtype)));
  }
  return {backend_, dtype, size, handle};
}

void Device::synchronize() const {
  const ir::DefaultFloatMode float_mode;
  backend_->synchronize();
  backend_->error_flags().check();
}

double Device::time(const std::function<void()>& work) const {
  const ir::DefaultFloatMode float_mode;
  return backend_->time(work);
}

}  // namespace variate
