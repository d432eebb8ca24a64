#include <algorithm>
#include <fstream>
#include <iterator>
#include <set>
#include <sstream>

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
    for (const fs::path& place :
         {file.parent_path() / name, fs::path(in_library), fs::path("distributions") / in_library,
          fs::path("tools/c") / in_library}) {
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

/// Every folder of the library and the tools. Each includes only itself and those before it.
constexpr const char* order = R"(
  ir/support ir/core ir/build ir/passes ir/interpret ir/text ir/front ir/math ir/calculus

  codegen/legalize/emulation codegen/legalize codegen/specialize codegen/c_like codegen/cuda
  codegen/hip codegen/wgsl codegen/spirv codegen/llvm

  runtime/support runtime/compile/cache runtime/compile/bundle runtime/compile/toolchain
  runtime/compile/cpu runtime/compile/cuda runtime/compile/hip runtime/compile/spirv
  runtime/compile/wgsl runtime/compile runtime/core runtime/backends/stream_gpu
  runtime/backends/cpu runtime/backends/cuda runtime/backends/hip runtime/backends/vulkan
  runtime/backends/webgpu runtime/backends/reference runtime/backends
  runtime/algorithms/walks runtime/algorithms/elementwise runtime/algorithms/tiles runtime/algorithms
  runtime/interop runtime/inspect runtime/inspect/web runtime/inspect/export runtime/inspect/explore
  runtime

  distributions/keys distributions/engines/data distributions/engines distributions/params distributions/laws
  distributions/model distributions/primitives distributions/draw distributions/samplers/real
  distributions/samplers/count distributions/samplers/vector/tokens
  distributions/samplers/vector/parts distributions/samplers/vector
  distributions/samplers distributions/gradients
  distributions/fill/plan distributions/fill/walks distributions/fill/tuning distributions/fill
  distributions/export distributions

  docs/examples tools/c tools/cli/output tools/cli/input tools/cli/commands tools/cli
  tools/python/binding tools/python/binding/trace tools/bench tools/bench/algorithms
)";

std::vector<fs::path> sources() {
  std::vector<fs::path> all;
  for (const char* top : {"ir", "codegen", "runtime", "distributions", "tools"}) {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root / top)) {
      const fs::path extension = entry.path().extension();
      if (extension == ".cpp" || extension == ".hpp" || extension == ".h") {
        all.push_back(entry.path().lexically_relative(root));
      }
    }
  }
  return all;
}

TEST_CASE("each folder includes only those before it, so there is no cycle") {
  std::istringstream words(order);
  const Words folders(std::istream_iterator<std::string>(words), {});
  const auto place = [&](const fs::path& file) {
    const auto found = std::ranges::find(folders, file.parent_path().string());
    REQUIRE_MESSAGE(found != folders.end(), "give the folder of ", file, " a place in the order");
    return found - folders.begin();
  };
  int arrows = 0;
  for (const fs::path& file : sources()) {
    for (const std::string& included : includes_of(file)) {
      CHECK_MESSAGE(place(included) <= place(file), file, " includes ", included);
      ++arrows;
    }
  }
  CHECK(arrows > 1000);
}

TEST_CASE("a sampler knows nothing of devices or targets") {
  CHECK(layers_under("distributions/samplers") == std::set<std::string>{"ir", "distributions"});
}

TEST_CASE("only the engines ask for an engine's kind") {
  for (const fs::path& file : sources()) {
    const bool asks = read_file(root / file).find("Engine::Kind") != std::string::npos;
    CHECK_MESSAGE((!asks || file.string().starts_with("distributions/engines/")), file);
  }
}

}  // namespace
}  // namespace variate::test
