#pragma once

#include "variate/codegen/spirv/code.hpp"
#include "variate/codegen/spirv/spirv.hpp"

namespace variate::codegen::spirv {

/// What a shader's functions find outside themselves: arguments, indices, tables, shared arrays.
class Resources {
 public:
  Resources(Module& module, const ir::Program& program, bool tables_in_buffer);

  const std::vector<Slot>& slots() const { return slots_; }
  const std::vector<std::byte>& table_bytes() const { return table_bytes_; }
  std::string name_of_slot(const Slot& slot) const;

  /// The slot's u64.
  Id read(Code& code, Slot::Kind kind, std::size_t parameter = 0) const;
  Id argument(Code& code, std::size_t parameter) const;
  Id workgroup_index(Code& code) const;
  Id local_index(Code& code) const;
  Id lookup(Code& code, std::size_t number, const Id& index, std::string_view name) const;
  /// A pointer to an element.
  Id shared(Code& code, std::size_t number, const Id& index) const;

 private:
  void declare_push_constants();
  void pack(const ir::Table& table);
  Id embed(const ir::Table& table);
  Id built_in(const std::string& name, const Id& type);
  Id read_pushed(Code& code, std::size_t member, std::string_view name) const;
  bool is_spilled() const { return slots_.size() > max_pushed_slots; }

  Module& module_;
  const ir::Program& program_;
  std::vector<Slot> slots_;
  Id push_constants_;
  Id workgroup_id_;
  Id local_index_;
  std::vector<Id> shared_;
  /// Tables have either variables, or offsets into their bytes.
  std::vector<Id> table_variables_;
  std::vector<u64> table_offsets_;
  std::vector<std::byte> table_bytes_;
};

}  // namespace variate::codegen::spirv
