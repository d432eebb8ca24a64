#include "variate/ir/front/print.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "variate/ir/build/builder.hpp"
#include "variate/ir/front/control.hpp"
#include "variate/ir/front/grid.hpp"
#include "variate/ir/text/log.hpp"

namespace variate::ir {

void append_to_log(const PrintFormat& format, const Values& values) {
  const SourceLine where = format.where;
  Builder& builder = Builder::current(where);
  LogFormat line{format.text};
  std::vector<Value<u32>> words;
  for (const AnyValue value : values) {
    line.types.push_back(value.type());
    for (const AnyValue scalar : elements_of(value)) {
      std::ranges::copy(to_words(scalar), std::back_inserter(words));
    }
  }
  try {
    format_record(line, std::vector<u32>(words.size()));
  } catch (const fmt::format_error& error) {
    throw KernelError(where, fmt::format("this format does not suit its {} values ({}); write {{}} "
                                         "for each, and {{{{ for a brace",
                                         values.size(), error.what()));
  }
  std::vector<Value<u32>> record = {builder.add_log_format(line, where) + 1, workgroup_index(),
                                    local_index()};
  std::ranges::copy(words, std::back_inserter(record));

  const u64 log = *builder.program().log_parameter;
  const auto count = [&](Atomic atomic, Value<u32> operand) {
    const Instruction update{
        .op = Op::atomic, .type = {DType::u32}, .immediate = log, .where = where, .atomic = atomic};
    return Value<u32>(builder.add(update, std::array{Value<u64>(0).any(), operand.any()}));
  };
  const Value<u32> taken = count(Atomic::add, record.size());
  const auto write = [&] {
    for (std::size_t k = 0; k < record.size(); ++k) {
      builder.add({.op = Op::store, .immediate = log, .where = where},
                  std::array{cast<u64>(taken + (k + 1)).any(), record[k].any()});
    }
  };
  // The count is held down, or it would wrap and let later records in.
  if_(taken < log_words - record.size(), write, [&] { count(Atomic::min, log_words); });
}

}  // namespace variate::ir
