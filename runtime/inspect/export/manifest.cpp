#include "variate/runtime/inspect/export/manifest.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "variate/codegen/c_like/names.hpp"
#include "variate/codegen/cuda/reserved.hpp"
#include "variate/ir/text/print.hpp"

namespace variate::runtime {
namespace {

using Members = std::vector<Json::Member>;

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
    default: return "inout";
  }
}

Json preset_of(const ir::Parameter& parameter, const RecordedArgument& argument) {
  if (!parameter.is_buffer()) {
    return Json::object({{"text", ir::print_scalar(parameter.dtype, argument.bits)},
                         {"bits", fmt::format("{:#x}", argument.bits)}});
  }
  Members members = {{"size", argument.bits}};
  if (parameter.access == Access::read) {
    members.emplace_back("base64", base64(argument.bytes));
  }
  return Json::object(members);
}

Json describe_range(const NumberRange& range) {
  // Most readers take a JSON number for a double, which lacks some whole numbers of 64 bits.
  const auto bound = [&](long double x) {
    return range.is_whole ? Json(fmt::format("{:.0f}", x)) : Json(static_cast<double>(x));
  };
  return Json::object({{"text", range.text},
                       {"low", bound(range.low)},
                       {"high", bound(range.high)},
                       {"excludes_low", range.excludes_low},
                       {"is_whole", range.is_whole}});
}

Json describe_parameter(const Exported& exported, std::size_t k, const std::string& identifier) {
  const ir::Program& program = exported.program();
  const ir::Parameter& parameter = program.parameters[k];
  Members members = {{"id", identifier},
                     {"name", parameter.name},
                     {"kind", kind_of(parameter.access)},
                     {"dtype", name_of(parameter.dtype)}};
  if (exported.is_grid_parameter(k)) {
    members.emplace_back("workgroups_along", u64{k - program.grid_parameter.value_or(0)});
  }
  const Supply supply = exported.supply(k);
  if (supply.derivation) {
    members.insert(members.end(), {{"from", exported.given_names()[k]},
                                   {"form", supply.derivation->form},
                                   {"range", describe_range(supply.derivation->range)}});
  }
  if (supply.is_fixed) {
    members.emplace_back("is_fixed", true);
  }
  if (exported.preset) {
    members.emplace_back("preset", preset_of(parameter, exported.preset->arguments[k]));
  }
  return Json::object(members);
}

Json describe_launch(const Exported& exported) {
  const Extent shape = exported.program().workgroup_shape;
  Members members = {{"workgroup_size", static_cast<u64>(exported.program().workgroup_size)},
                     {"workgroup_shape", Json::array({shape.x, shape.y, shape.z})}};
  if (exported.tile != 0) {
    members.insert(members.end(), {{"rule", "tiles"}, {"tile", exported.tile}});
  } else if (exported.preset) {
    members.insert(members.end(),
                   {{"rule", "preset"}, {"workgroups", exported.preset->workgroups}});
  } else {
    members.emplace_back("rule", "grid");
  }
  if (exported.last_stream != ~u64{0}) {
    members.emplace_back("last_stream", std::to_string(exported.last_stream));
  }
  if (exported.last_index != ~u64{0}) {
    members.emplace_back("last_index", std::to_string(exported.last_index));
  }
  return Json::object(members);
}

Json describe_arguments(const TargetLayout& layout, const std::vector<std::string>& identifiers) {
  std::vector<Json> fields;
  u64 end = 0;
  for (const ArgumentField& field : layout.fields) {
    Members members = {{"offset", field.offset}, {"bytes", field.bytes}, {"holds", field.holds}};
    if (field.parameter) {
      members.emplace_back("of", identifiers[*field.parameter]);
    }
    fields.push_back(Json::object(members));
    end = std::max(end, field.offset + field.bytes);
  }
  return Json::object(
      {{"passed_as", layout.passed_as}, {"bytes", end}, {"fields", Json::array(fields)}});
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

Json manifest(const Exported& exported, const TargetLayout& layout) {
  const ir::Program& program = exported.program();
  const std::vector<std::string> identifiers = exported.identifiers();
  std::vector<Json> parameters;
  parameters.reserve(identifiers.size());
  for (std::size_t k = 0; k < identifiers.size(); ++k) {
    parameters.push_back(describe_parameter(exported, k, identifiers[k]));
  }
  return Json::object({{"format", "variate-export"},
                       {"version", export_version},
                       {"name", program.name()},
                       {"notes", Json::array_of(program.notes)},
                       {"math", program.math == Math::exact ? "exact" : "fast"},
                       {"target", layout.target},
                       {"architecture", layout.architecture},
                       {"files", Json::array_of(layout.files)},
                       {"entry_point", layout.entry_point},
                       {"compiler_flags", Json::array_of(layout.compiler_flags)},
                       {"launch", describe_launch(exported)},
                       {"parameters", Json::array(parameters)},
                       {"arguments", describe_arguments(layout, identifiers)},
                       {"bindings", Json::array(layout.bindings)}});
}

}  // namespace variate::runtime
