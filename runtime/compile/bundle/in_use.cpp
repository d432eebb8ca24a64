#include "variate/runtime/compile/bundle/in_use.hpp"

#include <atomic>
#include <map>
#include <mutex>

#include <fmt/format.h>

#include "variate/ir/support/suggest.hpp"
#include "variate/runtime/compile/bundle/file.hpp"
#include "variate/runtime/compile/cache/tiered_cache.hpp"
#include "variate/runtime/support/library_search.hpp"

namespace variate::runtime {
namespace {

using Shared = std::shared_ptr<const BundledKernel>;

struct Kernels {
  std::map<std::string, Shared, std::less<>> by_hash;
  std::map<std::string, Shared, std::less<>> by_label;
};

struct Bundles {
  std::mutex mutex;
  /// It is atomic so that fills can read it without the lock.
  std::atomic<bool> is_in_use = false;
  std::map<std::string, Kernels, std::less<>> by_architecture;
};

/// Never destroyed, because another thread may still launch at exit.
Bundles& named_bundles() {
  static auto& all = *new Bundles;
  return all;
}

bool use_environments_bundle() {
  const std::string path = variable("VARIATE_BUNDLE");
  if (!path.empty()) {
    use_bundled_kernels(read_bundle(path));
  }
  return !path.empty();
}

Bundles& bundles() {
  [[maybe_unused]] static const bool has_variable = use_environments_bundle();
  return named_bundles();
}

Shared find_kernel(const ir::Program& program, const std::string& architecture) {
  const std::string hash = ir_hash_of(program);
  const std::scoped_lock lock(bundles().mutex);
  const Kernels& kernels = bundles().by_architecture.at(architecture);
  if (const auto same = kernels.by_hash.find(hash); same != kernels.by_hash.end()) {
    return same->second;
  }
  const auto labelled = kernels.by_label.find(program.label);
  return labelled == kernels.by_label.end() ? nullptr : labelled->second;
}

}  // namespace

void use_bundled_kernels(const BundledKernels& added) {
  Bundles& all = named_bundles();
  const std::scoped_lock lock(all.mutex);
  all.is_in_use = true;
  for (const Shared& kernel : added) {
    Kernels& kernels = all.by_architecture[kernel->architecture];
    kernels.by_hash.emplace(kernel->ir_hash, kernel);
    if (!kernel->label.empty()) {
      kernels.by_label.emplace(kernel->label, kernel);
    }
  }
}

bool is_bundle_in_use() {
  return bundles().is_in_use;
}

std::optional<std::string> bundled_architecture(std::span<const std::string> runnable,
                                                std::string_view device) {
  if (!is_bundle_in_use()) {
    return std::nullopt;
  }
  const std::scoped_lock lock(bundles().mutex);
  for (const std::string& architecture : runnable) {
    if (bundles().by_architecture.contains(architecture)) {
      return architecture;
    }
  }
  std::vector<std::string> held;
  for (const auto& [architecture, kernels] : bundles().by_architecture) {
    held.push_back(in_quotes(architecture));
  }
  throw Error(
      fmt::format("the bundle is for {}, and this device is {}; make it for that too, and use it "
                  "before the device is opened",
                  held.empty() ? "nothing" : fmt::to_string(fmt::join(held, ", ")), device));
}

std::optional<MachineCode> find_in_bundles(const ir::Program& program,
                                           const std::string& architecture) {
  if (!bundled_architecture({&architecture, 1}, architecture)) {
    return std::nullopt;
  }
  const Shared kernel = find_kernel(program, architecture);
  if (!kernel) {
    throw Error(
        fmt::format("the bundle lacks the kernel {} for {}; make the bundle again with this "
                    "release, and include that fill with the same options and shape; a benchmark "
                    "and the autotuner must run without a bundle",
                    in_quotes(program.name()), architecture));
  }
  MachineCode code = code_of(kernel, program);
  shared_cache().log(
      {.name = program.name(), .source = kernel->ir_hash, .architecture = architecture},
      "found in a bundle");
  return code;
}

std::optional<std::string> complete_label(std::string_view start, std::string_view architecture) {
  const std::scoped_lock lock(bundles().mutex);
  const auto kernels = bundles().by_architecture.find(architecture);
  if (kernels == bundles().by_architecture.end()) {
    return std::nullopt;
  }
  const auto found = kernels->second.by_label.lower_bound(start);
  if (found == kernels->second.by_label.end() || !found->first.starts_with(start)) {
    return std::nullopt;
  }
  return found->first.substr(start.size());
}

}  // namespace variate::runtime
