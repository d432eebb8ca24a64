#include "variate/runtime/inspect/explore/launches.hpp"

#include <map>
#include <set>
#include <string>

#include "variate/runtime/inspect/export/for_web.hpp"

namespace variate::runtime {
namespace {

/// Memory is given its contents only where it is first used. Later they are what kernels made them.
Json describe_argument(const ir::Parameter& parameter, const RecordedArgument& argument,
                       std::set<u64>& used_memory) {
  if (!parameter.is_buffer()) {
    return std::to_string(argument.bits);
  }
  const bool is_new = used_memory.insert(argument.memory).second;
  return Json::object({{"memory", argument.memory},
                       {"offset", argument.offset},
                       {"size", argument.bits},
                       {"base64", is_new ? base64(argument.bytes) : ""}});
}

}  // namespace

Json describe_launches(const std::vector<RecordedLaunch>& launches) {
  const auto as_one_line = [](const std::string& source) { return Json::array({source}); };
  std::map<const ir::Program*, u64> numbers;
  std::set<u64> used_memory;
  std::vector<Json> kernels;
  std::vector<Json> described;
  for (const RecordedLaunch& launch : launches) {
    const ir::Program& program = launch.kernel.program();
    if (numbers.try_emplace(&program, kernels.size()).second) {
      kernels.push_back(web_kernel({launch.kernel}, /*is_standalone=*/true, as_one_line));
    }
    std::vector<Json> arguments;
    arguments.reserve(launch.arguments.size());
    for (std::size_t k = 0; k < launch.arguments.size(); ++k) {
      arguments.push_back(
          describe_argument(program.parameters[k], launch.arguments[k], used_memory));
    }
    described.push_back(Json::object({{"kernel", numbers.at(&program)},
                                      {"invocations", launch.workgroups * program.workgroup_size},
                                      {"given", Json::array(std::move(arguments))}}));
  }
  return Json::object({{"kernels", Json::array(std::move(kernels))},
                       {"launches", Json::array(std::move(described))}});
}

}  // namespace variate::runtime
