#include "variate/runtime/compile/cpu/loaded_object.hpp"

#include "variate/ir/support/error.hpp"

namespace variate::runtime {
namespace {

void check(llvm::Failure* failure) {
  if (failure != nullptr) {
    throw Error("cannot load a compiled kernel into this process: " + llvm::api().take(failure));
  }
}

void dispose(llvm::Jit* jit) {
  const llvm::Api& llvm = llvm::api();
  if (llvm::Failure* failure = llvm.orc_dispose_lljit(jit)) {
    llvm.take(failure);  // A destructor has nobody to tell.
  }
}

llvm::Owned<llvm::Jit> create_jit() {
  const llvm::Use use;
  llvm::Jit* jit = nullptr;
  check(llvm::api().orc_create_lljit(&jit, nullptr));
  return {jit, dispose};
}

}  // namespace

LoadedObject::LoadedObject(std::string_view object) : jit_(create_jit()) {
  const llvm::Api& llvm = llvm::api();
  llvm::MemoryBuffer* bytes =
      llvm.create_memory_buffer_with_memory_range_copy(object.data(), object.size(), "kernel.o");
  llvm::Dylib* library = llvm.orc_lljit_get_main_jit_dylib(jit_.get());
  check(llvm.orc_lljit_add_object_file(jit_.get(), library, bytes));
}

std::uintptr_t LoadedObject::address(const char* name) const {
  if (image_) {
    return image_->address(name);
  }
  std::uint64_t found = 0;
  check(llvm::api().orc_lljit_lookup(jit_.get(), &found, name));
  return found;
}

}  // namespace variate::runtime
