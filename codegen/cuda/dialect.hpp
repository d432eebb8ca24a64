#pragma once

#include "variate/codegen/c_like/dialect.hpp"

namespace variate::codegen {

/// CUDA C++. What is specific to NVIDIA is in the prelude, so HIP overrides little else.
class CudaDialect : public Dialect {
 public:
  bool is_reserved(std::string_view name) const override;
  std::span<const Definition> prelude() const override;
  Expression literal(DType dtype, u64 bits, Radix radix) const override;
  Expression operation(const ir::Instruction& instruction, DType operand,
                       std::span<const Expression> operands) const override;
  std::optional<Expression> mul_beside_mul_hi(DType dtype,
                                              std::span<const Expression> operands) const override;
  std::optional<Expression> native(Native function, const Expression& x) const override;
  Expression lookup(const ir::Table& table, const std::string& name,
                    const Expression& index) const override;
  Expression load(Type type, const Array& array, const Expression& index) const override;
  Expression atomic(Atomic operation, DType dtype, const Array& array,
                    std::span<const Expression> operands) const override;
  std::string store(Type type, const Array& array, const Expression& index,
                    const Expression& value) const override;
  std::string declare_value(Type type, const std::string& name,
                            const Expression& value) const override;
  std::string declare_local(Type type, const std::string& name,
                            const Expression& value) const override;
  std::string break_if(const Expression& condition) const override;
  std::string barrier() const override;
  std::string function_head(const std::string& name, std::span<const ir::Input> inputs,
                            Type result) const override;
  std::string kernel_attributes(const ir::Program& program) const override;
  std::string kernel_head(const std::string& name, const ir::Program& program,
                          std::span<const Slot> slots) const override;
  std::optional<Definition> table(const ir::Table& table, const std::string& name) const override;
  std::string shared_array(const Array& array, DType dtype) const override;
  std::string usage(const ir::Program& program) const override;
  std::string usage_of_functions(const ir::Program& program) const override;
  std::string enclose(const std::string& source, const std::string& name) const override;
  std::string isolate(const std::string& source, std::span<const Definition> definitions,
                      const std::string& prefix,
                      std::span<const std::string> entries) const override;
};

}  // namespace variate::codegen
