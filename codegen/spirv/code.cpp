#include "variate/codegen/spirv/code.hpp"

#include <fmt/core.h>

namespace variate::codegen::spirv {
namespace {

std::string joined(std::string text, const Words& operands) {
  for (const std::string& operand : operands) {
    text += ' ';
    text += operand;
  }
  return text;
}

}  // namespace

void Code::statement(std::string_view opcode, const Words& operands) {
  text_ += joined(fmt::format("  {}", opcode), operands) + tag_ + '\n';
}

Id Code::value(std::string_view opcode, const Id& type, const Words& operands,
               std::string_view name) {
  Id id = module_.name(name);
  text_ += joined(fmt::format("  {} = {} {}", id, opcode, type), operands) + tag_ + '\n';
  return id;
}

Id Code::local(Type type, std::string_view name) {
  const Id pointer = module_.pointer("Function", module_.type(type));
  Id id = module_.name(name);
  locals_ += fmt::format("  {} = OpVariable {} Function\n", id, pointer);
  return id;
}

Id Code::make_line(Type type, const Words& elements, std::string_view name) {
  return type.is_line() ? value("OpCompositeConstruct", module_.type(type), elements, name)
                        : elements.front();
}

Words Code::elements(Type type, const Id& line) {
  if (!type.is_line()) {
    return {line};
  }
  Words parts;
  for (int k = 0; k < type.width; ++k) {
    parts.push_back(
        value("OpCompositeExtract", module_.type(type.scalar), {line, std::to_string(k)}));
  }
  return parts;
}

void Code::branch(const Id& condition, const Body& then, const Body& otherwise) {
  const Id first = module_.number("then");
  const Id second = module_.number("else");
  const Id end = module_.number("end_if");
  statement("OpSelectionMerge", {end, "None"});
  statement("OpBranchConditional", {condition, first, second});
  start(first);
  then();
  jump(end);
  start(second);
  otherwise();
  jump(end);
  start(end);
}

void Code::loop(const Body& body) {
  const Id head = module_.number("loop");
  const Id first = module_.number("body");
  const Id again = module_.number("continue");
  const Id end = module_.number("end_loop");
  jump(head);
  start(head);
  statement("OpLoopMerge", {end, again, "None"});
  jump(first);
  start(first);
  loop_ends_.push_back(end);
  body();
  loop_ends_.pop_back();
  jump(again);
  start(again);
  jump(head);
  start(end);
}

void Code::leave_loop() {
  jump(loop_ends_.back());
}

std::string Code::text() {
  return fmt::format("{} = OpLabel\n{}{}", module_.number("entry"), locals_, text_);
}

void Code::start(const Id& label) {
  text_ += label + " = OpLabel\n";
  is_open_ = true;
}

void Code::jump(const Id& label) {
  if (is_open_) {
    statement("OpBranch", {label});
  }
  is_open_ = false;
}

}  // namespace variate::codegen::spirv
