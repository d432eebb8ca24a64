#include <filesystem>
#include <list>

#include <fmt/core.h>

#include "tools/cli/commands.hpp"
#include "tools/cli/fill_spec.hpp"
#include "tools/cli/output_file.hpp"
#include "variate/ir/suggest.hpp"

namespace variate::cli {
namespace {

namespace fs = std::filesystem;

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
  Arguments seeded = arguments;
  seeded.seed = arguments.seed.value_or("0");
  const FillSpec fill = fill_spec(seeded);
  if (!arguments.target || !arguments.output) {
    throw InputError("export needs a target and a folder, as in --target wgsl -o shaders");
  }
  if (arguments.prefix && !arguments.functions_only) {
    throw InputError("--prefix names the functions of --functions-only; add that, or drop it");
  }
  const Target target =
      *arguments.target == "cpu" ? Target::assembly : parse_target(*arguments.target);
  const std::string architecture = arguments.architecture.value_or("");
  check_folder(*arguments.output);
  write_all(*arguments.output, arguments.functions_only
                                   ? std::vector{export_sampler(
                                         fill, target, arguments.prefix.value_or(""), architecture)}
                                   : export_fill(fill, target, architecture));
}

}  // namespace variate::cli
