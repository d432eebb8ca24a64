#include "variate/codegen/c_like/body.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "variate/codegen/c_like/spelling.hpp"

namespace variate::codegen {
namespace {

using ir::Instruction;
using ir::Op;
using ir::ValueId;
using Lines = std::span<const ValueId>;

class BodyWriter {
 public:
  BodyWriter(const ir::Program& program, const ir::Function& function, Scope scope,
             const Dialect& dialect, Writer& out)
      : function_(function),
        dialect_(dialect),
        out_(out),
        scope_(std::move(scope)),
        spelling_(program, function, scope_, dialect),
        users_(function.instructions.size()) {
    for (ValueId id = 0; id < users_.size(); ++id) {
      for (const ValueId operand : function[id].operands) {
        users_[operand].push_back(id);
      }
    }
  }

  void write(const std::string& head, std::span<const std::string> prologue) {
    const std::vector<ValueId> lines = lines_of(function_.body);
    if (function_.result && lines.empty() && prologue.empty()) {
      out_.short_block(head, return_statement(), tags(*function_.result));
      return;
    }
    out_.open(head);
    for (const std::string& statement : prologue) {
      out_.line(statement);
    }
    write_lines(lines);
    if (function_.result) {
      out_.line(return_statement(), tags(*function_.result));
    }
    out_.close();
  }

 private:
  std::string return_statement() const {
    return fmt::format("return {};", spelling_.use(*function_.result).text);
  }

  /// The origins of an instruction, and of all that is inlined into it.
  std::string tags(ValueId id) const {
    if (scope_.tags == ir::Tags::off || ir::is_leaf(function_[id].op)) {
      return "";
    }
    std::string all = ir::origin_tag(function_[id].where, scope_.tags);
    for (const ValueId operand : function_[id].operands) {
      all += spelling_.is_inlined(operand) ? tags(operand) : "";
    }
    return all;
  }

  /// The instructions of a region that are printed in their own place.
  std::vector<ValueId> lines_of(const ir::Region& region) const {
    std::vector<ValueId> lines = region;
    std::erase_if(lines, [&](ValueId id) { return spelling_.is_inlined(id); });
    return lines;
  }

  void write_lines(Lines lines) {
    std::map<ValueId, ValueId> counters;
    for (const ValueId id : lines) {
      if (const std::optional<ValueId> counter = counter_of(id)) {
        counters[*counter] = id;
      }
    }
    for (const ValueId id : lines) {
      if (function_[id].op == Op::if_) {
        write_if(id);
      } else if (function_[id].op == Op::loop) {
        write_loop(id);
      } else if (!counters.contains(id)) {
        out_.line(statement(id), tags(id));
      }
    }
  }

  /// The names that a block claims are free again after it.
  void write_block(Lines lines) {
    const std::size_t outer = scope_.names.count();
    write_lines(lines);
    scope_.names.release_after(outer);
  }

  std::string statement(ValueId id) {
    const Instruction& instruction = function_[id];
    const Expression spelt = spelling_.spell(instruction);
    if (instruction.type == Type::none()) {
      return spelt.text;
    }
    if (instruction.op == Op::local) {
      return dialect_.declare_local(instruction.type, name(id), spelt);
    }
    const bool is_run_for_effect = ir::has_side_effect(instruction.op) && users_[id].empty();
    return is_run_for_effect ? spelt.text + ";"
                             : dialect_.declare_value(instruction.type, name(id), spelt);
  }

  std::string name(ValueId id) {
    std::string identifier = scope_.names.claim(spelling_.hint(id));
    spelling_.declare(id, identifier);
    return identifier;
  }

  bool is_break_if(ValueId id) const {
    const Instruction& branch = function_[id];
    if (branch.op != Op::if_) {
      return false;
    }
    const ir::Region& then = branch.regions[0];
    return then.size() == 1 && function_[then[0]].op == Op::break_ && branch.regions[1].empty();
  }

  void write_if(ValueId id) {
    const Instruction& branch = function_[id];
    const ValueId condition = branch.operands[0];
    if (is_break_if(id)) {
      out_.line(dialect_.break_if(spelling_.use(condition)), tags(id));
      return;
    }
    if (branch.regions[0].empty()) {
      out_.open(fmt::format("if ({})", spelling_.negation(condition).text), tags(id));
      write_block(lines_of(branch.regions[1]));
    } else {
      out_.open(fmt::format("if ({})", spelling_.use(condition).text), tags(id));
      write_block(lines_of(branch.regions[0]));
      write_else(branch.regions[1]);
    }
    out_.close();
  }

  void write_else(const ir::Region& region) {
    const std::vector<ValueId> lines = lines_of(region);
    if (lines.size() == 1 && function_[lines[0]].op == Op::if_) {
      const Instruction& branch = function_[lines[0]];
      out_.reopen(fmt::format("else if ({})", spelling_.use(branch.operands[0]).text),
                  tags(lines[0]));
      write_block(lines_of(branch.regions[0]));
      write_else(branch.regions[1]);
    } else if (!lines.empty()) {
      out_.reopen("else");
      write_block(lines);
    }
  }

  /// Whether the value can be spelt just before `place`. Ids rise in the order of the text.
  bool is_known_before(ValueId place, ValueId id) const {
    const auto is_known = [&](ValueId operand) { return is_known_before(place, operand); };
    return spelling_.is_inlined(id) ? std::ranges::all_of(function_[id].operands, is_known)
                                    : id < place;
  }

  /// The local that makes a `for` of this loop: it starts at a value that cannot change, is stepped
  /// by the loop's last statement, and is used nowhere else.
  std::optional<ValueId> counter_of(ValueId loop) const {
    if (function_[loop].op != Op::loop) {
      return std::nullopt;
    }
    const ir::Region& body = function_[loop].regions[0];
    const std::vector<ValueId> lines = lines_of(body);
    if (lines.size() < 2 || !is_break_if(lines.front()) ||
        function_[lines.back()].op != Op::write) {
      return std::nullopt;
    }
    const Instruction& step = function_[lines.back()];
    const ValueId local = step.operands[0];
    const ValueId start = function_[local].operands[0];
    const bool is_fixed = !spelling_.is_inlined(start) || function_[start].op == Op::constant;
    const bool is_private = users_[local].front() > loop && users_[local].back() <= body.back();
    const bool is_beside = region_holds_both(function_.body, local, loop);
    return is_fixed && is_private && is_beside && is_known_before(loop, step.operands[1])
               ? std::optional(local)
               : std::nullopt;
  }

  /// Whether `first` stands in the same region as `second`, which is somewhere in `region`.
  bool region_holds_both(const ir::Region& region, ValueId first, ValueId second) const {
    const ValueId holder = *std::prev(std::ranges::upper_bound(region, second));
    if (holder == second) {
      return std::ranges::binary_search(region, first);
    }
    const std::vector<ir::Region>& nested = function_[holder].regions;
    const bool is_in_last = !nested.back().empty() && nested.back().front() <= second;
    return region_holds_both(is_in_last ? nested.back() : nested.front(), first, second);
  }

  void write_loop(ValueId id) {
    const std::size_t outer = scope_.names.count();
    const std::vector<ValueId> all = lines_of(function_[id].regions[0]);
    Lines lines = all;
    const auto condition = [&] { return spelling_.negation(function_[all[0]].operands[0]).text; };
    if (const std::optional<ValueId> counter = counter_of(id)) {
      const std::string start = statement(*counter);
      std::string step = statement(all.back());
      step.pop_back();
      out_.open(fmt::format("for ({} {}; {})", start, condition(), step), tags(all[0]));
      lines = lines.subspan(1, lines.size() - 2);
    } else if (!lines.empty() && is_break_if(lines[0])) {
      out_.open(fmt::format("while ({})", condition()), tags(all[0]));
      lines = lines.subspan(1);
    } else {
      out_.open("while (true)", tags(id));
    }
    write_lines(lines);
    out_.close();
    scope_.names.release_after(outer);
  }

  const ir::Function& function_;
  const Dialect& dialect_;
  Writer& out_;
  Scope scope_;
  Spelling spelling_;
  /// For each value, in rising order.
  std::vector<std::vector<ValueId>> users_;
};

}  // namespace

void write_function(const std::string& head, std::span<const std::string> prologue,
                    const ir::Program& program, const ir::Function& function, Scope scope,
                    const Dialect& dialect, Writer& out) {
  BodyWriter(program, function, std::move(scope), dialect, out).write(head, prologue);
}

}  // namespace variate::codegen
