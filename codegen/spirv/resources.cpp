#include "variate/codegen/spirv/resources.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "variate/codegen/spirv/memory.hpp"
#include "variate/ir/support/round_up.hpp"
#include "variate/ir/support/suggest.hpp"

namespace variate::codegen::spirv {
namespace {

using Kind = Slot::Kind;

/// An instruction has at most 65,535 words, and an array's constant needs three beside its rows.
constexpr std::size_t max_embedded_rows = 65532;

std::vector<Slot> slots_of(const ir::Program& program, bool tables_in_buffer) {
  std::vector<Slot> slots = {{Kind::first_workgroup}};
  if (tables_in_buffer && !program.tables.empty()) {
    slots.push_back({Kind::tables});
  }
  for (std::size_t k = 0; k < program.parameters.size(); ++k) {
    if (program.parameters[k].is_buffer()) {
      slots.insert(slots.end(), {{Kind::address, k}, {Kind::size, k}});
    } else {
      slots.push_back({Kind::scalar, k});
    }
  }
  return slots;
}

}  // namespace

Resources::Resources(Module& module, const ir::Program& program, bool tables_in_buffer)
    : module_(module), program_(program), slots_(slots_of(program, tables_in_buffer)) {
  declare_push_constants();
  const Id word = module.type(DType::u32);
  workgroup_id_ = built_in("WorkgroupId", module.vector(word, 3));
  local_index_ = built_in("LocalInvocationIndex", word);
  for (const ir::SharedArray& array : program.shared) {
    const Id type = module.array(module.type(array.dtype), array.size);
    shared_.push_back(module.variable(array.name, type, "Workgroup"));
  }
  for (const ir::Table& table : program.tables) {
    if (tables_in_buffer) {
      pack(table);
    } else {
      table_variables_.push_back(embed(table));
    }
  }
}

std::string Resources::name_of_slot(const Slot& slot) const {
  if (slot.kind == Kind::first_workgroup) {
    return "first_workgroup";
  }
  if (slot.kind == Kind::tables) {
    return "tables";
  }
  const std::string name = to_identifier(program_.parameters[slot.parameter].name);
  if (slot.kind == Kind::scalar) {
    return name + "_bits";
  }
  return name + (slot.kind == Kind::size ? "_size" : "_address");
}

Id Resources::read(Code& code, Kind kind, std::size_t parameter) const {
  const auto slot = std::ranges::find_if(
      slots_, [&](const Slot& each) { return each.kind == kind && each.parameter == parameter; });
  const std::size_t place = slot - slots_.begin();
  if (place == 0 || !is_spilled()) {
    return read_pushed(code, place, name_of_slot(*slot));
  }
  const Id all = read_pushed(code, 1, "slots");
  const Id address = address_of(code, all, module_.constant(DType::u64, place), sizeof(u64));
  return load(code, {.address = address, .type = {DType::u64}});
}

Id Resources::argument(Code& code, std::size_t parameter) const {
  const std::string& name = program_.parameters[parameter].name;
  const DType dtype = program_.parameters[parameter].dtype;
  const Id type = module_.type(dtype);
  Id bits = read(code, Kind::scalar, parameter);
  if (dtype == DType::boolean) {
    return code.value("OpINotEqual", type, {bits, module_.constant(DType::u64, 0)}, name);
  }
  const Id word = module_.type(unsigned_like(dtype));
  if (bits_of(dtype) < 64) {
    bits = code.value("OpUConvert", word, {bits}, type == word ? name : "");
  }
  return type == word ? bits : code.value("OpBitcast", type, {bits}, name);
}

Id Resources::workgroup_index(Code& code) const {
  const Id word = module_.type(DType::u32);
  const Id ids = code.value("OpLoad", module_.vector(word, 3), {workgroup_id_});
  const Id in_dispatch = code.value("OpCompositeExtract", word, {ids, "0"});
  const Id first = code.value("OpUConvert", word, {read(code, Kind::first_workgroup)});
  return code.value("OpIAdd", word, {first, in_dispatch}, "workgroup_index");
}

Id Resources::local_index(Code& code) const {
  return code.value("OpLoad", module_.type(DType::u32), {local_index_}, "local_index");
}

Id Resources::lookup(Code& code, std::size_t number, const Id& index, std::string_view name) const {
  const ir::Table& table = program_.tables[number];
  const Id last = module_.constant(DType::u32, table.rows() - 1);
  const Id row = code.value("OpExtInst", module_.type(DType::u32), {"%glsl", "UMin", index, last});
  if (!table_variables_.empty()) {
    const Id type = module_.type(table.row);
    const Id pointer = code.value("OpAccessChain", module_.pointer("Private", type),
                                  {table_variables_[number], row});
    return code.value("OpLoad", type, {pointer}, name);
  }
  const Id wide = module_.type(DType::u64);
  const Id offset = module_.constant(DType::u64, table_offsets_[number]);
  const Id start = code.value("OpIAdd", wide, {read(code, Kind::tables), offset}, table.name);
  const Id address = address_of(code, start, code.value("OpUConvert", wide, {row}),
                                table.row.width * size_of(table.row.scalar));
  return load(code, {.address = address, .type = table.row, .is_aligned = true}, name);
}

Id Resources::shared(Code& code, std::size_t number, const Id& index) const {
  const Id type = module_.pointer("Workgroup", module_.type(program_.shared[number].dtype));
  return code.value("OpAccessChain", type, {shared_[number], index});
}

void Resources::declare_push_constants() {
  const Words members(is_spilled() ? 2 : slots_.size(), module_.type(DType::u64));
  // The comment keeps it apart from another struct of the same members, which has no layout.
  const Id type =
      module_.declare("Slots", fmt::format("OpTypeStruct {} ; pushed", fmt::join(members, " ")));
  module_.decorate(fmt::format("OpDecorate {} Block", type));
  for (std::size_t k = 0; k < members.size(); ++k) {
    module_.decorate(fmt::format("OpMemberDecorate {} {} Offset {}", type, k, k * sizeof(u64)));
  }
  push_constants_ = module_.variable("pushed", type, "PushConstant");
}

void Resources::pack(const ir::Table& table) {
  table_bytes_.resize(round_up(table_bytes_.size(), 16));
  table_offsets_.push_back(table_bytes_.size());
  for (const u64 bits : table.bits) {
    for (int k = 0; k < size_of(table.row.scalar); ++k) {
      table_bytes_.push_back(static_cast<std::byte>(bits >> (8 * k)));
    }
  }
}

Id Resources::embed(const ir::Table& table) {
  if (table.rows() > max_embedded_rows) {
    throw InputError(
        fmt::format("the table {} has {} rows, and SPIR-V holds {}; pass it as a buffer",
                    in_quotes(table.name), table.rows(), max_embedded_rows));
  }
  const auto composite = [&](const Id& type, const Words& parts) {
    return module_.declare(table.name + "_data",
                           fmt::format("OpConstantComposite {} {}", type, fmt::join(parts, " ")));
  };
  const Id row_type = module_.type(table.row);
  Words rows;
  Words row;
  for (const u64 bits : table.bits) {
    row.push_back(module_.constant(table.row.scalar, bits));
    if (std::ssize(row) == table.row.width) {
      rows.push_back(table.row.is_line() ? composite(row_type, row) : row.front());
      row.clear();
    }
  }
  const Id type = module_.array(row_type, static_cast<u32>(rows.size()));
  return module_.variable(table.name, type, "Private", composite(type, rows));
}

Id Resources::built_in(const std::string& name, const Id& type) {
  Id id = module_.variable(name, type, "Input");
  module_.decorate(fmt::format("OpDecorate {} BuiltIn {}", id, name));
  return id;
}

Id Resources::read_pushed(Code& code, std::size_t member, std::string_view name) const {
  const Id type = module_.type(DType::u64);
  const Id place = module_.constant(DType::u32, member);
  const Id pointer =
      code.value("OpAccessChain", module_.pointer("PushConstant", type), {push_constants_, place});
  return code.value("OpLoad", type, {pointer}, name);
}

}  // namespace variate::codegen::spirv
