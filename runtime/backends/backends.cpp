#include "variate/runtime/backends/backends.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <mutex>

#include <fmt/core.h>
#include <unistd.h>

#include "variate/ir/support/float_mode.hpp"
#include "variate/ir/support/suggest.hpp"
#include "variate/runtime/backends/cpu/cpu_backend.hpp"
#include "variate/runtime/backends/cuda/cuda_backend.hpp"
#include "variate/runtime/backends/hip/hip_backend.hpp"
#include "variate/runtime/backends/reference/reference_backend.hpp"
#include "variate/runtime/backends/vulkan/vulkan_backend.hpp"
#include "variate/runtime/backends/webgpu/webgpu_backend.hpp"
#include "variate/runtime/support/exit.hpp"

namespace variate {
namespace {

struct BackendEntry {
  std::string_view name;
  DeviceKind kind;
  /// Returns at least one device, or throws an Error that says what is missing.
  std::vector<DeviceInfo> (*list)();
  /// `index` is 0 unless the device's name had one. Throws if that device cannot be used.
  std::shared_ptr<runtime::Backend> (*open)(int index, const DeviceOptions& options);
};

/// Every back end, in the order in which `Device::best` prefers them.
constexpr std::array backends = {
    BackendEntry{"cuda", DeviceKind::gpu, runtime::list_cuda, runtime::open_cuda},
    BackendEntry{"hip", DeviceKind::gpu, runtime::list_hip, runtime::open_hip},
    BackendEntry{"vulkan", DeviceKind::gpu, runtime::list_vulkan, runtime::open_vulkan},
    BackendEntry{"webgpu", DeviceKind::gpu, runtime::list_webgpu, runtime::open_webgpu},
    BackendEntry{"cpu", DeviceKind::cpu, runtime::list_cpu, runtime::open_cpu},
    BackendEntry{"reference", DeviceKind::interpreter, runtime::list_reference,
                 runtime::open_reference},
};

const BackendEntry& find_backend(std::string_view name) {
  std::array<std::string_view, backends.size()> names;
  std::ranges::transform(backends, names.begin(), &BackendEntry::name);
  return backends[find_name("device", name, names)];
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

std::vector<DeviceInfo> runtime::list_devices(std::string_view backend) {
  const BackendEntry& entry = find_backend(backend);
  try {
    return entry.list();
  } catch (const Error& error) {
    return {{.name = std::string(entry.name), .kind = entry.kind, .problem = error.what()}};
  }
}

Device Device::open(std::string_view name, const DeviceOptions& options) {
  const std::size_t colon = name.find(':');
  const BackendEntry& entry = find_backend(name.substr(0, colon));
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
  for (const BackendEntry& entry : backends) {
    if (entry.name == "cpu" || (entry.name == "vulkan" && !may_have_gpu())) {
      break;
    }
    for (const DeviceInfo& device : runtime::list_devices(entry.name)) {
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
  for (const BackendEntry& entry : backends) {
    const std::vector<DeviceInfo> devices = runtime::list_devices(entry.name);
    all.insert(all.end(), devices.begin(), devices.end());
  }
  return all;
}

}  // namespace variate
