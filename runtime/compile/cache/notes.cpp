#include "variate/runtime/compile/cache/notes.hpp"

#include <unistd.h>

#include "variate/ir/support/error.hpp"
#include "variate/runtime/compile/cache/tiered_cache.hpp"

namespace variate::runtime {
namespace {

Digest key_of(std::string_view subject) {
  Hasher hasher;
  hasher.add_field("note");
  hasher.add_field(subject);
  return hasher.digest();
}

}  // namespace

std::optional<std::string> read_note(std::string_view subject) {
  const CacheSettings& settings = shared_cache().settings();
  if (settings.max_disk_bytes == 0 || access(settings.folder.c_str(), F_OK) != 0) {
    return std::nullopt;
  }
  try {
    const Binary text = DiskStore(settings.folder, settings.max_disk_bytes).load(key_of(subject));
    return text ? std::optional(*text) : std::nullopt;
  } catch (const Error&) {
    // The first compile warns about the folder, so this need not.
    return std::nullopt;
  }
}

bool write_note(std::string_view subject, std::string_view text) {
  const CacheSettings& settings = shared_cache().settings();
  try {
    DiskStore(settings.folder, settings.max_disk_bytes).store(key_of(subject), text);
  } catch (const Error&) {
    return false;
  }
  return read_note(subject) == text;
}

}  // namespace variate::runtime
