#include "tools/cli/commands.hpp"
#include "tools/cli/json.hpp"
#include "tools/cli/output_file.hpp"
#include "tools/cli/wording.hpp"

namespace variate::cli {
namespace {

std::string details(const DeviceInfo& device) {
  if (!device.problem.empty()) {
    return "unavailable: " + device.problem;
  }
  return device.description + (device.architecture.empty() ? "" : ", " + device.architecture) +
         (device.is_software ? " (software)" : "");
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
