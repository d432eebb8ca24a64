#include "variate/runtime/algorithms/host_function.hpp"

#include <algorithm>

#include "variate/codegen/llvm/emit.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/ir/front/trace.hpp"
#include "variate/ir/support/float_mode.hpp"
#include "variate/runtime/compile/bundle/in_use.hpp"
#include "variate/runtime/compile/cpu/cpu_toolchain.hpp"
#include "variate/runtime/support/interrupt.hpp"
#include "variate/runtime/support/per_thread.hpp"

namespace variate::runtime {
namespace {

namespace llvm = codegen::llvm;

constexpr u64 chunk_size = 1024;
constexpr u64 workgroup = 256;
/// Interpreting this many takes about as long as loading compiled code from the disk cache.
constexpr u64 steps_worth_a_compile = 1 << 18;

void trace_scalar(std::span<const DType> dtypes, const HostFunction::Body& body) {
  std::vector<AnyValue> inputs;
  for (const DType dtype : dtypes) {
    inputs.push_back(ir::declare_argument("x", dtype));
  }
  const AnyValue result = body(inputs);
  AnyArray::buffer("result", result.type().scalar, Access::write).store(0, result);
}

}  // namespace

HostFunction::HostFunction(std::string name, std::vector<DType> inputs, Body body)
    : name_(std::move(name)),
      inputs_(std::move(inputs)),
      body_(std::move(body)),
      program_(ir::trace({name_}, [&] { trace_scalar(inputs_, body_); })),
      bytecode_(*program_) {}

u64 HostFunction::operator()(std::span<const u64> inputs) const {
  return bytecode_.run(inputs, per_thread<HostFunction, std::vector<u64>>());
}

void HostFunction::map(u64 count, const Read& read, const Take& take) const {
  const ir::DefaultFloatMode float_mode;
  const LinkedImage* image = compiled_for(count);
  // A poll may run another call on this thread, so the thread's buffers are taken away meanwhile.
  auto& spare = per_thread<HostFunction, std::array<std::vector<u64>, 3>>();
  auto buffers = std::move(spare);
  auto& [columns, results, row] = buffers;
  row.resize(inputs_.size());
  for (u64 first = 0; first < count; first += chunk_size) {
    const u64 size = std::min(chunk_size, count - first);
    columns.resize(inputs_.size() * size);
    results.resize(size);
    for (std::size_t input = 0; input < inputs_.size(); ++input) {
      read(input, first, std::span(columns).subspan(input * size, size));
    }
    if (image != nullptr) {
      const std::array<llvm::KernelArgument, 2> arguments = {
          {{columns.size(), columns.data()}, {size, results.data()}}};
      image->function<llvm::KernelFunction>(llvm::kernel_symbol)(arguments.data(), 0,
                                                                 (size - 1) / workgroup + 1, false);
    }
    for (u64 k = 0; image == nullptr && k < size; ++k) {
      for (std::size_t input = 0; input < row.size(); ++input) {
        row[input] = columns[input * size + k];
      }
      results[k] = (*this)(row);
    }
    if (!take(first, results)) {
      break;
    }
    Interruptible::poll();
  }
  spare = std::move(buffers);
}

const LinkedImage* HostFunction::compiled_for(u64 count) const {
  steps_mapped_ += count * bytecode_.size();
  if (steps_mapped_ < steps_worth_a_compile || is_bundle_in_use()) {
    return nullptr;
  }
  std::call_once(compile_once_, [&] {
    const auto program =
        ir::trace({.name = name_, .workgroup_size = workgroup}, [&] { trace_chunk(); });
    try {
      compiled_.emplace(*cpu::code_for(*program, cpu::architecture_for("")));
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the bytecode gives the same bits.
    }
  });
  return compiled_ ? &*compiled_ : nullptr;
}

void HostFunction::trace_chunk() const {
  const auto columns = In<u64>::declare("columns");
  const auto results = Out<u64>::declare("results");
  if_(global_index() < results.size(), [&] {
    std::vector<AnyValue> inputs;
    for (const DType dtype : inputs_) {
      const Value<u64> bits = columns[results.size() * inputs.size() + global_index()];
      inputs.push_back(bit_cast(dtype, cast(unsigned_like(dtype), bits)));
    }
    const AnyValue result = body_(inputs);
    results[global_index()] = cast<u64>(bit_cast(unsigned_like(result.type().scalar), result));
  });
}

}  // namespace variate::runtime
