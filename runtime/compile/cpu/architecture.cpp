#include "variate/runtime/compile/cpu/architecture.hpp"

#include <algorithm>
#include <array>
#include <sstream>
#include <vector>

#include <fmt/format.h>

#include "variate/ir/support/error.hpp"
#include "variate/runtime/compile/cpu/llvm_api.hpp"

namespace variate::runtime {
namespace {

/// A level of the x86-64 psABI, with the features that it adds to the level before.
struct Level {
  std::string_view name;
  std::string_view added_features;
};

// LLVM's other names are not accepted: its C API cannot check one, and aborts on a wrong one.
constexpr std::array levels{
    Level{"x86-64", "+sse2"},
    Level{"x86-64-v2", ",+cx16,+popcnt,+sahf,+sse3,+sse4.1,+sse4.2,+ssse3"},
    Level{"x86-64-v3", ",+avx,+avx2,+bmi,+bmi2,+f16c,+fma,+lzcnt,+movbe,+xsave"},
    Level{"x86-64-v4", ",+avx512bw,+avx512cd,+avx512dq,+avx512f,+avx512vl"},
};

std::vector<std::string> enabled_features(const CpuArchitecture& architecture) {
  std::vector<std::string> enabled;
  std::istringstream list(architecture.features);
  for (std::string feature; std::getline(list, feature, ',');) {
    if (feature.starts_with('+')) {
      enabled.push_back(feature.substr(1));
    }
  }
  return enabled;
}

bool has(const std::vector<std::string>& features, std::string_view feature) {
  return std::ranges::find(features, feature) != features.end();
}

codegen::llvm::Target target_of(const CpuArchitecture& architecture) {
  const std::vector<std::string> features = enabled_features(architecture);
  codegen::llvm::Target target;
  target.predicated = has(features, "avx512bw") && has(features, "avx512vl");
  if (target.predicated) {
    target.vector_bits = 512;
    target.has_permutes = true;
  } else if (has(features, "avx2")) {
    target.vector_bits = 256;
    target.needs_interleaving = true;
  }
  // With two registers for each value, one hides the other's latency. That gains more than the
  // spills cost.
  target.lanes = target.vector_bits / 32 * (target.vector_bits > 128 ? 2 : 1);
  target.has_fma = has(features, "fma");
  target.has_f16_conversion = has(features, "f16c");
  return target;
}

CpuArchitecture described(std::string name, std::string triple, std::string features) {
  CpuArchitecture architecture{std::move(name), std::move(triple), std::move(features)};
  architecture.target = target_of(architecture);
  return architecture;
}

const CpuArchitecture& host() {
  const llvm::Api& llvm = llvm::api();
  static const auto& architecture = *new CpuArchitecture(
      described(llvm.take(llvm.get_host_cpu_name()), llvm.take(llvm.get_default_target_triple()),
                llvm.take(llvm.get_host_cpu_features())));
  return architecture;
}

}  // namespace

CpuArchitecture cpu_architecture(std::string_view name) {
  if (name.empty() || name == "native") {
    return host();
  }
  std::string features;
  std::string known = "native";
  for (const Level& level : levels) {
    features += level.added_features;
    if (level.name == name) {
      return described(std::string(name), "x86_64-unknown-linux-gnu", features);
    }
    known += fmt::format(", {}", level.name);
  }
  throw InputError(fmt::format("unknown CPU architecture '{}': use one of {}", name, known));
}

std::vector<std::string_view> host_levels() {
  std::vector<std::string_view> names;
#ifdef __x86_64__
  const std::array<bool, levels.size()> is_supported = {
      true, __builtin_cpu_supports("x86-64-v2") != 0, __builtin_cpu_supports("x86-64-v3") != 0,
      __builtin_cpu_supports("x86-64-v4") != 0};
  for (std::size_t k = 0; k < levels.size() && is_supported[k]; ++k) {
    names.insert(names.begin(), levels[k].name);
  }
#endif
  return names;
}

void require_host_support(const CpuArchitecture& architecture) {
  const std::vector<std::string> present = enabled_features(host());
  std::vector<std::string> missing = enabled_features(architecture);
  std::erase_if(missing, [&](const std::string& feature) { return has(present, feature); });
  if (!missing.empty()) {
    throw InputError(fmt::format(
        "this CPU ({}) cannot run code for {}, as it lacks {}: use the architecture 'native'",
        host().name, architecture.name, fmt::join(missing, ", ")));
  }
}

}  // namespace variate::runtime
