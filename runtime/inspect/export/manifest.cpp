#include "variate/runtime/inspect/export/manifest.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "variate/codegen/c_like/names.hpp"
#include "variate/codegen/cuda/reserved.hpp"
#include "variate/ir/text/print.hpp"
#include "variate/runtime/compile/wgsl/wgsl_toolchain.hpp"

namespace variate::runtime {
namespace {

bool is_reserved(std::string_view name) {
  // The C header's own words, and what every JavaScript object has.
  constexpr auto taken = std::to_array<std::string_view>(
      {"arguments", "workgroups", "constructor", "toString", "valueOf", "hasOwnProperty"});
  return codegen::cuda::is_reserved(name, {}) || name.ends_with("_t") || name.ends_with("_size") ||
         name.starts_with("variate") || std::ranges::count(taken, name) > 0;
}

const char* kind_of(Access access) {
  switch (access) {
    case Access::scalar: return "scalar";
    case Access::read: return "in";
    case Access::write: return "out";
    case Access::read_write: break;
  }
  return "inout";
}

Json preset_of(const ir::Parameter& parameter, const RecordedArgument& argument) {
  if (!parameter.is_buffer()) {
    return {{"text", ir::print_scalar(parameter.dtype, argument.bits)},
            {"bits", fmt::format("{:#x}", argument.bits)}};
  }
  Json json = {{"size", argument.bits}};
  if (parameter.access == Access::read) {
    json["base64"] = base64(argument.bytes);
  }
  return json;
}

Json describe_range(const NumberRange& range) {
  // Most readers take a JSON number for a double, which cannot hold every 64-bit integer.
  const auto bound = [&](long double x) {
    return range.is_whole ? Json(fmt::format("{:.0f}", x)) : Json(static_cast<double>(x));
  };
  return {{"text", range.text},
          {"low", bound(range.low)},
          {"high", bound(range.high)},
          {"excludes_low", range.excludes_low},
          {"is_whole", range.is_whole}};
}

Json describe_parameter(const Exported& exported, std::size_t k, const std::string& identifier) {
  const ir::Program& program = exported.program();
  const ir::Parameter& parameter = program.parameters[k];
  Json json = {{"id", identifier},
               {"name", parameter.name},
               {"kind", kind_of(parameter.access)},
               {"dtype", name_of(parameter.dtype)}};
  if (exported.is_grid_parameter(k)) {
    json["workgroups_along"] = k - program.grid_parameter.value_or(0);
  }
  const Supply supply = exported.supply(k);
  if (supply.derivation) {
    json["from"] = exported.given_names()[k];
    json["form"] = supply.derivation->form;
    json["range"] = describe_range(supply.derivation->range);
  }
  if (supply.is_fixed) {
    json["is_fixed"] = true;
  }
  if (exported.preset) {
    json["preset"] = preset_of(parameter, exported.preset->arguments[k]);
  }
  return json;
}

Json describe_launch(const Exported& exported) {
  const Extent shape = exported.program().workgroup_shape;
  Json json = {{"workgroup_size", exported.program().workgroup_size},
               {"workgroup_shape", {shape.x, shape.y, shape.z}}};
  if (exported.tile != 0) {
    json.update({{"rule", "tiles"}, {"tile", exported.tile}});
  } else if (exported.preset) {
    json.update({{"rule", "preset"}, {"workgroups", exported.preset->workgroups}});
  } else {
    json["rule"] = "grid";
  }
  if (exported.last_stream != ~u64{0}) {
    json["last_stream"] = std::to_string(exported.last_stream);
  }
  if (exported.last_index != ~u64{0}) {
    json["last_index"] = std::to_string(exported.last_index);
  }
  return json;
}

Json describe_arguments(const Package& package, const std::vector<std::string>& identifiers) {
  Json fields = Json::array();
  for (const Package::Field& field : package.fields) {
    fields.push_back({{"offset", field.offset}, {"bytes", field.bytes}, {"holds", field.holds}});
    if (field.parameter) {
      fields.back()["of"] = identifiers[*field.parameter];
    }
  }
  return {
      {"passed_as", package.passed_as}, {"bytes", package.argument_bytes()}, {"fields", fields}};
}

Json describe_bindings(const Package& package, const std::vector<std::string>& identifiers) {
  Json bindings = Json::array();
  for (const Package::Binding& binding : package.bindings) {
    bindings.push_back({{"group", 0}, {"binding", bindings.size()}, {"type", binding.type}});
    if (binding.parameter) {
      bindings.back()["of"] = identifiers[*binding.parameter];
    } else if (!binding.contents.empty()) {
      bindings.back()["base64"] = base64(binding.contents);
    } else {
      bindings.back()["holds"] = "arguments";
    }
  }
  return bindings;
}

Json manifest(const Exported& exported, const Package& package) {
  const ir::Program& program = exported.program();
  const std::vector<std::string> identifiers = exported.identifiers();
  Json files = Json::array();
  for (const Package::File& file : package.files) {
    files.push_back(exported.stem() + file.extension);
  }
  Json parameters = Json::array();
  for (std::size_t k = 0; k < identifiers.size(); ++k) {
    parameters.push_back(describe_parameter(exported, k, identifiers[k]));
  }
  return {{"format", "variate-export"},
          {"version", export_version},
          {"name", program.name()},
          {"notes", program.notes},
          {"math", program.math == Math::exact ? "exact" : "fast"},
          {"target", package.target},
          {"architecture", package.architecture},
          {"files", files},
          {"entry_point", package.entry_point},
          {"compiler_flags", package.compiler_flags},
          {"launch", describe_launch(exported)},
          {"parameters", parameters},
          {"arguments", describe_arguments(package, identifiers)},
          {"bindings", describe_bindings(package, identifiers)}};
}

/// People read a module, so there each line of the source is an item of its own.
Json source_lines(const std::string& source, WebUse use) {
  if (use == WebUse::page) {
    return Json::array({source});
  }
  Json lines = Json::array();
  for (const ListedLine& line : ir::read_tags(source)) {
    lines.push_back(line.text);
  }
  return lines;
}

}  // namespace

std::string Exported::stem() const {
  return codegen::to_identifier(name.empty() ? program().name() : name);
}

std::vector<std::string> Exported::identifiers() const {
  codegen::Names names(is_reserved);
  std::vector<std::string> all;
  for (const ir::Parameter& parameter : program().parameters) {
    all.push_back(names.claim(parameter.name));
  }
  return all;
}

std::vector<std::string> Exported::given_names() const {
  codegen::Names names(is_reserved);
  std::vector<std::string> all;
  std::optional<Derivation> before;
  for (std::size_t k = 0; k < program().parameters.size(); ++k) {
    const std::optional<Derivation> own = supply(k).derivation;
    if (own && before && own->from == before->from) {
      all.push_back(all.back());
    } else {
      all.push_back(names.claim(own ? own->from : program().parameters[k].name));
    }
    before = own;
  }
  return all;
}

Supply Exported::supply(std::size_t parameter) const {
  return parameter < supplies.size() ? supplies[parameter] : Supply{};
}

bool Exported::is_grid_parameter(std::size_t parameter) const {
  const std::optional<std::size_t> first = program().grid_parameter;
  return first && parameter - *first < 3;
}

std::string manifest_text(const Exported& exported, const Package& package) {
  return to_text(manifest(exported, package), 2);
}

Json web_kernel(const Exported& exported, WebUse use) {
  // A module reads its tables from a buffer, since some drivers take seconds over a constant array.
  const bool is_standalone = use == WebUse::page;
  const codegen::WgslModule usual =
      codegen::print_wgsl(exported.program(), {.is_standalone = is_standalone});
  const codegen::WgslModule portable = codegen::print_wgsl(
      exported.program(), {.inexact = codegen::inexact_anywhere, .is_standalone = is_standalone});
  Json json = {{"manifest", manifest(exported, wgsl::layout_of(usual))},
               {"source", source_lines(usual.text, use)}};
  if (portable.text != usual.text) {
    json["portableSource"] = source_lines(portable.text, use);
  }
  return json;
}

std::string web_kernel_text(const Exported& exported) {
  return to_text(web_kernel(exported, WebUse::module), 2);
}

}  // namespace variate::runtime
