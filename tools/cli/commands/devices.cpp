#include "tools/cli/commands/commands.hpp"
#include "tools/cli/output/json.hpp"
#include "tools/cli/output/output_file.hpp"
#include "tools/cli/output/wording.hpp"

namespace variate::cli {
namespace {

std::string details(const DeviceInfo& device) {
  if (!device.problem.empty()) {
    return "unavailable: " + device.problem;
  }
  return device.description + (device.architecture.empty() ? "" : ", " + device.architecture) +
         (device.is_software ? " (software)" : "");
}

std::string_view kind_name(DeviceKind kind) {
  switch (kind) {
    case DeviceKind::gpu: return "gpu";
    case DeviceKind::cpu: return "cpu";
    case DeviceKind::interpreter: break;
  }
  return "interpreter";
}

std::string devices_json(std::span<const DeviceInfo> devices) {
  Json list = Json::array();
  for (const DeviceInfo& device : devices) {
    list.push_back({{"name", device.name},
                    {"kind", kind_name(device.kind)},
                    {"description", device.description},
                    {"architecture", device.architecture},
                    {"software", device.is_software},
                    {"usable", device.problem.empty()},
                    {"problem", device.problem.empty() ? Json() : Json(device.problem)}});
  }
  return json_text(list);
}

}  // namespace

void run_devices(const Arguments& arguments) {
  const std::vector<DeviceInfo> devices = Device::list();
  if (arguments.json) {
    print(devices_json(devices));
    return;
  }
  Table table;
  for (const DeviceInfo& device : devices) {
    table.push_back({device.name, details(device)});
  }
  print(table_text(table));
}

}  // namespace variate::cli
