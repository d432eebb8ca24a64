#include "variate/runtime/compile/cache/disk_store.hpp"

#include <algorithm>
#include <chrono>
#include <random>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "variate/runtime/compile/cache/private_folder.hpp"

namespace variate::runtime {
namespace {

using File = PrivateFolder::File;

constexpr int format_version = 1;
constexpr std::string_view entry_suffix = ".variate";
constexpr std::string_view draft_suffix = ".variate-draft";
constexpr std::size_t key_digits = 32;
constexpr std::uint64_t max_entry_bytes = std::uint64_t{1} << 30;

/// A draft this old was left by a process that died.
constexpr std::chrono::hours abandoned_age(1);

std::string entry_name(const Digest& key) {
  return fmt::format("{}{}", key.hex(), entry_suffix);
}

/// Random, because processes in different containers can share a folder and a process id.
std::string draft_name(const Digest& key) {
  std::random_device random;
  return fmt::format("{}.{:08x}{:08x}{}", key.hex(), random(), random(), draft_suffix);
}

bool has_name(const File& file, std::string_view suffix) {
  return file.name.find_first_not_of("0123456789abcdef") == key_digits &&
         file.name.ends_with(suffix);
}

bool is_entry(const File& file) {
  return has_name(file, entry_suffix) && file.name.size() == key_digits + entry_suffix.size();
}

/// An entry is this line and then the binary. The checksum also covers the key, so an entry under
/// another's name is refused. It also makes fsync needless: a file that a crash cut short is
/// compiled again.
std::string header(const Digest& key, std::string_view binary) {
  Hasher checksum;
  checksum.add_field(key.hex());
  checksum.add_field(binary);
  return fmt::format("variate cache {} {}\n", format_version, checksum.digest().hex());
}

}  // namespace

DiskStore::DiskStore(std::string folder, std::uint64_t max_bytes)
    : folder_(std::move(folder)), max_bytes_(max_bytes) {}

Binary DiskStore::load(const Digest& key) const {
  const std::optional<PrivateFolder> folder = PrivateFolder::open(folder_);
  if (!folder) {
    return nullptr;
  }
  const std::optional<std::string> entry = folder->read(entry_name(key), max_entry_bytes);
  if (!entry) {
    return nullptr;
  }
  const std::size_t header_size = entry->find('\n') + 1;  // Zero if there is no line.
  std::string binary = entry->substr(header_size);
  if (entry->compare(0, header_size, header(key, binary)) != 0) {
    return nullptr;
  }
  return std::make_shared<const std::string>(std::move(binary));
}

void DiskStore::store(const Digest& key, std::string_view binary) {
  const std::string entry = header(key, binary).append(binary);
  if (entry.size() > std::min(max_bytes_, max_entry_bytes)) {
    return;
  }
  const PrivateFolder folder = PrivateFolder::create(folder_);
  folder.write(entry_name(key), draft_name(key), entry);
  headroom_ -= std::ssize(entry);
  if (headroom_ < 0) {
    evict(folder);
  }
}

void DiskStore::evict(const PrivateFolder& folder) {
  std::vector<File> entries;
  std::uint64_t bytes = 0;
  for (File& file : folder.files()) {
    if (is_entry(file)) {
      bytes += file.bytes;
      entries.push_back(std::move(file));
    } else if (has_name(file, draft_suffix) && file.age > abandoned_age) {
      folder.remove(file.name);
    }
  }

  // Freeing a little more than is needed spares a full cache from being listed at every compile.
  const std::uint64_t slack = max_bytes_ / 16;
  if (bytes > max_bytes_) {
    std::ranges::sort(entries, {}, &File::age);
    while (bytes > max_bytes_ - slack) {
      folder.remove(entries.back().name);
      bytes -= entries.back().bytes;
      entries.pop_back();
    }
  }
  // Other processes write here too, so look again soon even if there is much room.
  headroom_ = static_cast<std::int64_t>(std::min(max_bytes_ - bytes, slack));
}

CacheStats DiskStore::stats() const {
  CacheStats stats{.max_bytes = max_bytes_};
  if (const std::optional<PrivateFolder> folder = PrivateFolder::open(folder_)) {
    for (const File& file : folder->files()) {
      if (is_entry(file)) {
        stats.entries += 1;
        stats.bytes += file.bytes;
      }
    }
  }
  return stats;
}

CacheStats DiskStore::clear() const {
  const CacheStats removed = stats();
  if (const std::optional<PrivateFolder> folder = PrivateFolder::open(folder_)) {
    for (const File& file : folder->files()) {
      if (is_entry(file) || has_name(file, draft_suffix)) {
        folder->remove(file.name);
      }
    }
  }
  return removed;
}

}  // namespace variate::runtime
