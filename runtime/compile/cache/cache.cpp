#include "variate/runtime/compile/cache/cache.hpp"

#include "variate/runtime/compile/cache/tiered_cache.hpp"

namespace variate::runtime {

/// Never destroyed, because another thread or a static destructor may still use it at exit.
TieredCache& shared_cache() {
  static auto* const cache = new TieredCache(CacheSettings::from_environment());
  return *cache;
}

Binary compile_cached(const CompileRequest& request, const std::function<std::string()>& compile) {
  return shared_cache().get(request, compile);
}

CacheCounters cache_counters() {
  return shared_cache().counters();
}

std::string cache_path() {
  return shared_cache().settings().folder;
}

CacheStats cache_stats() {
  return shared_cache().stats();
}

CacheStats clear_cache() {
  return shared_cache().clear();
}

}  // namespace variate::runtime
