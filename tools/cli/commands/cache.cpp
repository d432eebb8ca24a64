#include "variate/runtime/compile/cache/cache.hpp"

#include <fmt/core.h>

#include "tools/cli/commands/commands.hpp"
#include "tools/cli/output/output_file.hpp"
#include "tools/cli/output/wording.hpp"
#include "variate/ir/support/error.hpp"
#include "variate/ir/support/suggest.hpp"

namespace variate::cli {
namespace {

std::string cache_folder() {
  std::string folder = runtime::cache_path();
  if (folder.empty()) {
    throw Error("the cache has no folder; set VARIATE_CACHE_DIR or HOME");
  }
  return folder;
}

void show_path() {
  print(cache_folder() + "\n");
}

void show_stats() {
  const runtime::CacheStats stats = runtime::cache_stats();
  print(table_text({{"path", cache_folder()},
                    {"entries", std::to_string(stats.entries)},
                    {"size", bytes_text(static_cast<double>(stats.bytes))},
                    {"limit", bytes_text(static_cast<double>(stats.max_bytes))}}));
}

void clear() {
  const runtime::CacheStats removed = runtime::clear_cache();
  tell(fmt::format("Removed {} {} ({})\n", removed.entries,
                   removed.entries == 1 ? "entry" : "entries",
                   bytes_text(static_cast<double>(removed.bytes))));
}

}  // namespace

void run_cache(const Arguments& arguments) {
  constexpr std::array<std::string_view, 3> names = {"path", "stats", "clear"};
  constexpr std::array actions = {show_path, show_stats, clear};
  if (arguments.words.empty()) {
    throw InputError("cache needs an action; choose from path, stats, clear");
  }
  actions.at(find_name("cache action", arguments.words.front(), names))();
}

}  // namespace variate::cli
