#include "variate/runtime/compile/cache/cache.hpp"

#include "variate/runtime/compile/cache/tiered_cache.hpp"

namespace variate::runtime {
namespace {

/// Never destroyed, because another thread or a static destructor may still use it at exit.
TieredCache& shared_cache() {
  static auto* const cache = new TieredCache(CacheSettings::from_environment());
  return *cache;
}

}  // namespace

Binary compile_cached(const CompileRequest& request, const std::function<std::string()>& compile) {
  return shared_cache().get(request, compile);
}

void compile_uncached(const CompileRequest& request, const std::function<void()>& compile) {
  shared_cache().compile_uncached(request, compile);
}

void log_event(const CompileRequest& request, std::string_view event) {
  shared_cache().log(request, event);
}

bool is_dumping() {
  return shared_cache().is_dumping();
}

void dump_file(const std::string& name, std::string_view text) {
  shared_cache().dump_file(name, text);
}

CacheCounters cache_counters() {
  return shared_cache().counters();
}

const CacheSettings& cache_settings() {
  return shared_cache().settings();
}

std::string cache_path() {
  return cache_settings().folder;
}

CacheStats cache_stats() {
  return shared_cache().stats();
}

CacheStats clear_cache() {
  return shared_cache().clear();
}

}  // namespace variate::runtime
