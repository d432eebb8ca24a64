#include <filesystem>

#include <fmt/core.h>

#include "tools/cli/commands.hpp"
#include "tools/cli/fill_example.hpp"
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

/// Every place is checked before any is written.
void write_all(const std::string& folder, const std::vector<ExportedFile>& files) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) {
    throw InputError(
        fmt::format("cannot make the folder {}: {}", in_quotes(folder), error.message()));
  }
  std::vector<Destination> destinations;
  std::string paths;
  for (const ExportedFile& file : files) {
    const std::string path = fs::path(folder) / file.name;
    destinations.push_back(find_destination(path));
    paths += path + "\n";
  }
  for (std::size_t k = 0; k < files.size(); ++k) {
    OutputFile output(destinations[k]);
    output.write(files[k].bytes);
    output.commit();
  }
  print(paths);
}

}  // namespace

void run_export(const Arguments& arguments) {
  Arguments seeded = arguments;
  seeded.seed = arguments.seed.value_or("0");
  const FillExample fill = fill_example(seeded);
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
