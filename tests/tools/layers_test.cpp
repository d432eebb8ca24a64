#include <fstream>
#include <set>

#include <doctest/doctest.h>

#include "tests/tools/program.hpp"

namespace variate::test {
namespace {

namespace fs = std::filesystem;

const fs::path root = VARIATE_SOURCE_DIR;

/// The project's files that `file` includes itself, from the root.
Words includes_of(const fs::path& file) {
  Words included;
  std::ifstream source(root / file);
  for (std::string line; std::getline(source, line);) {
    if (!line.starts_with("#include")) {
      continue;
    }
    const std::size_t start = line.find_first_of("\"<") + 1;
    const std::string name = line.substr(start, line.find_first_of("\">", start) - start);
    const std::string in_library = name.substr(name.starts_with("variate/") ? 8 : 0);
    for (const fs::path& place : {file.parent_path() / name, fs::path(in_library),
                                  fs::path("distributions") / in_library}) {
      if (fs::is_regular_file(root / place)) {
        included.push_back(place.lexically_normal());
        break;
      }
    }
  }
  return included;
}

void reach(const std::string& file, std::set<std::string>& reached) {
  if (reached.insert(file).second) {
    for (const std::string& included : includes_of(file)) {
      reach(included, reached);
    }
  }
}

/// The top folders of all that the sources in `folder` include, however indirectly.
std::set<std::string> layers_under(const std::string& folder) {
  std::set<std::string> reached;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root / folder)) {
    if (entry.is_regular_file()) {
      reach(entry.path().lexically_relative(root), reached);
    }
  }
  std::set<std::string> layers;
  for (const std::string& file : reached) {
    layers.insert(file.substr(0, file.find('/')));
  }
  return layers;
}

TEST_CASE("each layer includes only the layers below it") {
  using Layers = std::set<std::string>;
  CHECK(layers_under("ir") == Layers{"ir"});
  CHECK(layers_under("codegen") == Layers{"ir", "codegen"});
  CHECK(layers_under("runtime") == Layers{"ir", "codegen", "runtime"});
  CHECK(layers_under("distributions/samplers") == Layers{"ir", "distributions"});

  Layers distributions = layers_under("distributions");
  distributions.erase("codegen");
  CHECK(distributions == Layers{"ir", "runtime", "distributions"});
}

}  // namespace
}  // namespace variate::test
