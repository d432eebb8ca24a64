#include <array>
#include <filesystem>
#include <list>

#include <fmt/core.h>

#include "tools/cli/commands.hpp"
#include "tools/cli/export_folder.hpp"
#include "tools/cli/fill_spec.hpp"
#include "tools/cli/output_file.hpp"
#include "variate/ir/support/suggest.hpp"

namespace variate::cli {
namespace {

namespace fs = std::filesystem;

Target parse_export_target(const std::string& name) {
  constexpr auto names = std::to_array<std::string_view>(
      {"wgsl", "cuda", "ptx", "hip", "amdgcn", "spirv", "spirv-asm", "cpu"});
  if (name == "ir" || name == "llvm" || name == "asm") {
    throw InputError(fmt::format(
        "the target {} is only for 'variate emit'; export for another, such as cpu", name));
  }
  return names[find_name("target", name, names)] == "cpu" ? Target::llvm : parse_target(name);
}

/// The caller of the functions gives the key and the index, and launches its own kernel.
void check_functions_only(const Arguments& arguments) {
  for (const auto& [option, text] :
       {std::pair("--size", arguments.size), std::pair("--seed", arguments.seed),
        std::pair("--stream", arguments.stream), std::pair("--first", arguments.first),
        std::pair("--values-per-thread", arguments.values_per_thread),
        std::pair("--unroll", arguments.unroll),
        std::pair("--workgroup-size", arguments.workgroup_size)}) {
    if (text) {
      throw InputError(fmt::format(
          "{} means nothing with --functions-only, whose caller sees to that; leave it out",
          option));
    }
  }
}

void check_folder(const std::string& folder) {
  std::error_code ignored;
  if (folder.empty() || folder == "-" ||
      (fs::exists(folder, ignored) && !fs::is_directory(folder, ignored))) {
    throw InputError(fmt::format("{} is no folder; name one, old or new", in_quotes(folder)));
  }
}

/// Makes a folder, and those above it that are missing. Each goes again unless something is left in
/// it.
class NewFolder {
 public:
  explicit NewFolder(const fs::path& folder) {
    std::error_code error;
    if (folder.empty() || fs::exists(folder, error)) {
      return;
    }
    parent_ = std::make_unique<NewFolder>(folder.parent_path());
    if (fs::create_directory(folder, error)) {
      made_.emplace(folder);
    } else if (error) {
      throw InputError(fmt::format("cannot make the folder {}: {}", in_quotes(folder.string()),
                                   error.message()));
    }
  }

 private:
  std::unique_ptr<NewFolder> parent_;
  std::optional<Provisional> made_;
};

/// The files belong together, so none takes its place until all are written.
void write_all(const std::string& folder, const std::vector<ExportedFile>& files) {
  check_place(folder, files);
  const NewFolder place(folder);
  std::vector<Destination> destinations;
  std::string paths;
  for (const ExportedFile& file : files) {
    const std::string path = fs::path(folder) / file.name;
    destinations.push_back(find_destination(path));
    paths += path + "\n";
  }
  std::list<OutputFile> outputs;
  for (std::size_t k = 0; k < files.size(); ++k) {
    outputs.emplace_back(destinations[k]).write(files[k].bytes);
    outputs.back().finish();
  }
  for (OutputFile& output : outputs) {
    output.commit();
  }
  print(paths);
}

}  // namespace

void run_export(const Arguments& arguments) {
  if (arguments.functions_only) {
    check_functions_only(arguments);
  }
  Arguments seeded = arguments;
  seeded.seed = arguments.seed.value_or("0");
  const FillSpec fill = fill_spec(seeded);
  if (!arguments.target || !arguments.output) {
    throw InputError("export needs a target and a folder, as in --target wgsl -o shaders");
  }
  const Target target = parse_export_target(*arguments.target);
  const std::string architecture = arguments.architecture.value_or("");
  const std::string prefix = arguments.prefix.value_or("");
  check_folder(*arguments.output);
  write_all(*arguments.output, arguments.functions_only
                                   ? std::vector{export_sampler(fill, target, architecture, prefix)}
                                   : export_fill(fill, target, architecture, prefix));
}

}  // namespace variate::cli
