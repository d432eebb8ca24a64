#include "variate/runtime/bundle/in_use.hpp"

#include <atomic>
#include <cstdlib>
#include <map>
#include <mutex>

#include <fmt/format.h>

#include "variate/ir/suggest.hpp"
#include "variate/runtime/bundle.hpp"
#include "variate/runtime/hash.hpp"

namespace variate::runtime {
namespace {

struct Bundles {
  void add(const Bundle& bundle) {
    const std::scoped_lock lock(mutex);
    is_in_use = true;
    for (const Bundle::Entry& entry : bundle.entries()) {
      binaries[entry.architecture][entry.source_hash] =
          std::make_shared<const std::string>(entry.binary);
    }
  }

  std::mutex mutex;
  /// Each fill asks, so it takes no lock.
  std::atomic<bool> is_in_use = false;
  /// By architecture, and then by the hash of the source.
  std::map<std::string, std::map<std::string, Binary>, std::less<>> binaries;
};

std::unique_ptr<Bundles> from_environment() {
  auto found = std::make_unique<Bundles>();
  if (const char* path = std::getenv("VARIATE_BUNDLE"); path != nullptr && *path != '\0') {
    found->add(Bundle::read(path));
  }
  return found;
}

/// Never destroyed, because another thread may still launch at exit.
Bundles& bundles() {
  static Bundles* const all = from_environment().release();
  return *all;
}

}  // namespace

std::string hash_of_source(std::string_view source) {
  Hasher hasher;
  hasher.add(source);
  return hasher.digest().hex();
}

bool is_bundle_in_use() {
  return bundles().is_in_use;
}

bool bundles_have(std::string_view architecture) {
  const std::scoped_lock lock(bundles().mutex);
  return bundles().binaries.contains(architecture);
}

void refuse_architecture(std::string_view device) {
  const std::scoped_lock lock(bundles().mutex);
  std::vector<std::string> held;
  for (const auto& [architecture, binaries] : bundles().binaries) {
    held.push_back(in_quotes(architecture));
  }
  throw Error(fmt::format("the bundle is for {}, and this device is {}; make it for that too",
                          held.empty() ? "nothing" : fmt::to_string(fmt::join(held, ", ")),
                          device));
}

Binary find_in_bundles(std::string_view name, std::string_view source,
                       const std::string& architecture) {
  if (!bundles_have(architecture)) {
    refuse_architecture(architecture);
  }
  const std::string hash = hash_of_source(source);
  const std::scoped_lock lock(bundles().mutex);
  const std::map<std::string, Binary>& binaries = bundles().binaries[architecture];
  const auto found = binaries.find(hash);
  if (found == binaries.end()) {
    throw Error(
        fmt::format("the bundle lacks the kernel {} for {}; add it with the same options "
                    "and the same version of Variate",
                    in_quotes(name), architecture));
  }
  log_event({.name = name, .source = source, .architecture = architecture}, "found in a bundle");
  return found->second;
}

}  // namespace variate::runtime

void variate::use_bundle(const Bundle& bundle) {
  runtime::bundles().add(bundle);
}
