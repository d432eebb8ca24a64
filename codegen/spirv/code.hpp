#pragma once

#include <functional>
#include <vector>

#include "variate/codegen/spirv/module.hpp"

namespace variate::codegen::spirv {

using Words = std::vector<std::string>;

/// The blocks of one function, in structured control flow.
class Code {
 public:
  using Body = std::function<void()>;

  explicit Code(Module& module) : module_(module) {}

  Module& module() const { return module_; }

  /// The origin of the instructions from here on, as a tag of ir/text/listing.hpp.
  void set_tag(std::string tag) { tag_ = std::move(tag); }

  void statement(std::string_view opcode, const Words& operands = {});
  /// An instruction that has a result.
  Id value(std::string_view opcode, const Id& type, const Words& operands,
           std::string_view name = {});
  /// A pointer to a new local.
  Id local(Type type, std::string_view name = {});

  Id make_line(Type type, const Words& elements, std::string_view name = {});
  /// The elements of a line, or a scalar alone.
  Words elements(Type type, const Id& line);

  void branch(const Id& condition, const Body& then, const Body& otherwise);
  void loop(const Body& body);
  void leave_loop();

  /// All that stands between the parameters and OpFunctionEnd.
  std::string text();

 private:
  void start(const Id& label);
  /// Ends the block, unless a break has.
  void jump(const Id& label);

  Module& module_;
  std::string tag_;
  std::string locals_;
  std::string text_;
  std::vector<Id> loop_ends_;
  bool is_open_ = true;
};

}  // namespace variate::codegen::spirv
