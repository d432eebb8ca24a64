#include "variate/runtime/compile/cpu/architecture.hpp"

#include <algorithm>
#include <array>
#include <span>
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

/// What may follow a level's name, since no level has AES. VAES needs x86-64-v3.
constexpr std::array extensions{Level{"+vaes", ",+aes,+vaes"}, Level{"+aes", ",+aes"},
                                Level{"", ""}};
constexpr std::size_t first_level_for_vaes = 2;

std::span<const Level> extensions_of(std::size_t level) {
  return std::span(extensions).subspan(level < first_level_for_vaes ? 1 : 0);
}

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
  // AArch64 has a feature of this name too, whose instructions differ.
  if (architecture.triple.starts_with("x86_64") && has(features, "aes")) {
    target.aes_bits = has(features, "vaes") ? target.vector_bits : 128;
  }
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
  for (std::size_t k = 0; k < levels.size(); ++k) {
    features += levels[k].added_features;
    for (const Level& extension : extensions_of(k)) {
      if (fmt::format("{}{}", levels[k].name, extension.name) == name) {
        return described(std::string(name), "x86_64-unknown-linux-gnu",
                         features.append(extension.added_features));
      }
    }
    known += fmt::format(", {}", levels[k].name);
  }
  throw InputError(
      fmt::format("unknown CPU architecture '{}': use one of {}. A level may end in +aes, or from "
                  "v3 on in +vaes",
                  name, known));
}

std::vector<std::string> host_levels() {
  std::vector<std::string> names;
#ifdef __x86_64__
  const std::array<bool, levels.size()> is_supported = {
      true, __builtin_cpu_supports("x86-64-v2") != 0, __builtin_cpu_supports("x86-64-v3") != 0,
      __builtin_cpu_supports("x86-64-v4") != 0};
  const bool has_aes = __builtin_cpu_supports("aes") != 0;
  const bool has_vaes = has_aes && __builtin_cpu_supports("vaes") != 0;
  for (std::size_t k = levels.size(); k-- > 0;) {
    for (const Level& extension : extensions_of(k)) {
      const bool has_it = extension.name == "+vaes" ? has_vaes : has_aes || extension.name.empty();
      if (is_supported[k] && has_it) {
        names.push_back(fmt::format("{}{}", levels[k].name, extension.name));
      }
    }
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
