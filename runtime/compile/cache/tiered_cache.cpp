#include "variate/runtime/compile/cache/tiered_cache.hpp"

#include <chrono>
#include <filesystem>
#include <fstream>
#include <utility>

#include <fmt/core.h>

#include "variate/ir/support/error.hpp"

namespace variate::runtime {
namespace {

using Clock = std::chrono::steady_clock;

double milliseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

Digest key_of(const CompileRequest& request) {
  Hasher hasher;
  hasher.add_field(request.source);
  hasher.add_field(request.compiler);
  hasher.add_field(request.architecture);
  for (const std::string& option : request.options) {
    hasher.add_field(option);
  }
  return hasher.digest();
}

/// Names a binary in the log and in the dump folder. Safe as a file name whatever the kernel's is.
std::string label(const CompileRequest& request, const Digest& key) {
  std::string name(request.name.substr(0, 64));
  for (char& c : name) {
    const bool plain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
    c = plain ? c : '_';
  }
  return fmt::format("{}-{:.8}", name, key.hex());
}

std::string compiled_event(const CompileRequest& request, Clock::time_point start) {
  return fmt::format("compiled by {} in {:.0f} ms", request.compiler, milliseconds_since(start));
}

}  // namespace

TieredCache::TieredCache(CacheSettings settings)
    : settings_(std::move(settings)),
      disk_(settings_.folder, settings_.max_disk_bytes),
      memory_(settings_.max_memory_bytes) {}

void TieredCache::compile_uncached(const CompileRequest& request,
                                   const std::function<void()>& compile) const {
  dump(request, key_of(request));
  const Clock::time_point start = Clock::now();
  compile();
  log(request, compiled_event(request, start));
}

void TieredCache::dump(const CompileRequest& request, const Digest& key) const {
  dump_file(fmt::format("{}.{}", label(request, key), request.extension), request.source);
}

void TieredCache::dump_file(const std::string& name, std::string_view text) const {
  if (!is_dumping()) {
    return;
  }
  std::error_code ignored;
  std::filesystem::create_directories(settings_.dump_folder, ignored);
  const std::string path = fmt::format("{}/{}", settings_.dump_folder, name);
  std::ofstream file(path, std::ios::binary);
  file << text;
  file.close();
  if (!file) {
    std::filesystem::remove(path, ignored);
    throw Error(fmt::format("cannot write {}; set VARIATE_DUMP to a writable folder", path));
  }
}

Binary TieredCache::get(const CompileRequest& request, const Compile& compile) {
  const Digest key = key_of(request);
  Binary binary = load_or_claim(key);
  if (binary) {
    log(request, "found in memory");
    return binary;
  }
  try {
    binary = load_or_compile(request, key, compile);
  } catch (...) {
    release(key, nullptr);
    throw;
  }
  release(key, binary);
  return binary;
}

/// The binary from memory. If it is null, this thread has claimed the key and must release it.
Binary TieredCache::load_or_claim(const Digest& key) {
  std::unique_lock lock(mutex_);
  released_.wait(lock, [&] { return !claimed_.contains(key); });
  Binary binary = memory_.find(key).value_or(nullptr);
  if (binary) {
    ++counters_.memory_hits;
  } else {
    claimed_.insert(key);
  }
  return binary;
}

void TieredCache::release(const Digest& key, const Binary& binary) {
  const std::lock_guard lock(mutex_);
  claimed_.erase(key);
  released_.notify_all();
  if (binary) {
    memory_.add(key, binary, binary->size());
  }
}

Binary TieredCache::load_or_compile(const CompileRequest& request, const Digest& key,
                                    const Compile& compile) {
  dump(request, key);

  const Clock::time_point start = Clock::now();
  Binary binary;
  use_disk([&] { binary = disk_.load(key); });
  if (binary) {
    count(&CacheCounters::disk_hits);
    log(request, fmt::format("loaded from disk in {:.2f} ms", milliseconds_since(start)));
    return binary;
  }

  if (!settings_.may_compile) {
    throw Error(fmt::format(
        "the kernel {} is not in the cache and VARIATE_NO_COMPILE is set; run once without it",
        label(request, key)));
  }
  binary = std::make_shared<const std::string>(compile());
  count(&CacheCounters::compiles);
  log(request, compiled_event(request, start));
  use_disk([&] { disk_.store(key, *binary); });
  return binary;
}

/// A failing disk only costs time, so it gets one warning and no error.
void TieredCache::use_disk(const std::function<void()>& action) {
  if (settings_.max_disk_bytes == 0) {
    return;
  }
  try {
    if (settings_.folder.empty()) {
      throw Error("there is no home folder");
    }
    action();
  } catch (const Error& error) {
    if (!warned_.test_and_set()) {
      settings_.report(
          fmt::format("warning: {}, so new kernels are cached in memory only; set "
                      "VARIATE_CACHE_DIR to a writable folder of your own",
                      error.what()));
    }
  }
}

void TieredCache::count(std::uint64_t CacheCounters::* counter) {
  const std::lock_guard lock(mutex_);
  ++(counters_.*counter);
}

void TieredCache::log(const CompileRequest& request, std::string_view event) const {
  if (settings_.log) {
    settings_.report(fmt::format("{}: {}", label(request, key_of(request)), event));
  }
}

CacheCounters TieredCache::counters() const {
  const std::lock_guard lock(mutex_);
  return counters_;
}

CacheStats TieredCache::clear() {
  const std::lock_guard lock(mutex_);
  memory_.clear();
  return disk_.clear();
}

}  // namespace variate::runtime
