#include <fmt/format.h>

#include "tools/cli/commands/commands.hpp"
#include "tools/cli/output/output_file.hpp"
#include "tools/cli/output/wording.hpp"
#include "variate/distributions/engines/engine.hpp"
#include "variate/distributions/export/catalogue_json.hpp"
#include "variate/distributions/model/param_text.hpp"
#include "variate/distributions/samplers/catalogue.hpp"

namespace variate::cli {
namespace {

std::string dtypes_text(const Family& family) {
  std::vector<std::string_view> names;
  for (const DType dtype : family.dtypes()) {
    names.push_back(name_of(dtype));
  }
  return fmt::format("{} (default: {})", fmt::join(names, " "),
                     name_of(family.default_dtype(default_engine())));
}

std::string family_text(const Family& family) {
  const Description& description = family.description;
  Table table;
  for (std::size_t k = 0; k < description.params.size(); ++k) {
    const ParamInfo& info = description.params[k];
    const Param& preset = family.defaults[k];
    table.push_back({info.name + "=" + sampling::param_text(info, info.rank > 0 ? Param() : preset),
                     fmt::format("{}; {}{}", info.meaning, sampling::requirement_of(info),
                                 preset.is_given() ? "" : "; required")});
  }
  table.push_back({"dtypes", dtypes_text(family)});
  table.push_back({"support", description.support});
  table.push_back({"method", description.method});
  if (!description.limits.empty()) {
    table.push_back({"limits", description.limits});
  }
  return fmt::format("{}: {}\n{}\n", description.name, description.summary,
                     table_text(table, "  "));
}

std::string engines_text() {
  Table table;
  for (const Engine* engine : engines()) {
    const char* note = engine == &default_engine() ? " (default)" : "";
    table.push_back({std::string(engine->name), std::string(engine->summary) + note});
  }
  return "engines:\n" + table_text(table, "  ");
}

}  // namespace

void run_list(const Arguments& arguments) {
  std::vector<const Family*> families(catalogue().begin(), catalogue().end());
  if (!arguments.words.empty()) {
    families = {&find_distribution(arguments.words.front()).family()};
  }
  if (arguments.json) {
    print(sampling::catalogue_json(families));
    return;
  }
  std::string text;
  for (const Family* family : families) {
    text += family_text(*family);
  }
  print(text + engines_text());
}

}  // namespace variate::cli
