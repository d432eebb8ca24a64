#include <cstring>

#include "boundary.hpp"
#include "variate/distributions/draw/param_guard.hpp"
#include "variate/distributions/export/target_tuning.hpp"
#include "variate/runtime/compile/emit.hpp"
#include "variate/runtime/interop/versioned.hpp"

using namespace variate;
using namespace variate::c;

struct variate_plan {
  PreparedFill value;
};

namespace {

/// Calls `work` with the output, and sends its launches to the host's stream or threads.
template <class Work>
variate_status write_to(const DLTensor* out, const variate_host* host, const Work& work) {
  return guarded([&] {
    const AnyTensor tensor = dlpack::borrow(*required(out, "the output"));
    const Guest guest(tensor.buffer().device(), to_host(host));
    work(tensor);
  });
}

const Distribution& value_of(const variate_distribution* distribution) {
  return required(distribution, "the distribution")->value;
}

const DeviceKeys& value_of(const variate_keys* keys) {
  return required(keys, "the handle of the keys")->value;
}

}  // namespace

variate_status variate_fill(const variate_distribution* distribution, const DLTensor* out,
                            variate_key key, const variate_options* options,
                            const variate_host* host) {
  return write_to(out, host, [&](const AnyTensor& tensor) {
    fill(tensor, value_of(distribution), to_key(key), to_options(options, tensor));
  });
}

variate_status variate_fill_keyed(const variate_distribution* distribution, const DLTensor* out,
                                  const variate_keys* keys, const variate_options* options,
                                  const variate_host* host) {
  return write_to(out, host, [&](const AnyTensor& tensor) {
    fill(tensor, value_of(distribution), value_of(keys), to_options(options, tensor));
  });
}

variate_status variate_unwrap_output(const DLManagedTensorVersioned* managed,
                                     const DLTensor** out) {
  return guarded([&] {
    *required(out, "the place for the tensor") = nullptr;
    const dlpack::Contents contents = dlpack::unwrap(managed);
    dlpack::check_writable(contents.flags);
    *out = &contents.tensor;
  });
}

variate_status variate_check_problems(const variate_distribution* distribution, uint32_t problems) {
  return guarded([&] {
    const Family& family = value_of(distribution).family();
    if (problems != 0) {
      throw InputError(sampling::describe_problems(problems, family));
    }
  });
}

variate_status variate_prepare(const variate_distribution* distribution, const DLTensor* like,
                               const variate_keys* keys, const variate_options* options,
                               variate_plan** made) {
  return create(made, [&] {
    const AnyTensor out = dlpack::outline(*required(like, "the output"));
    const FillOptions converted = to_options(options, out);
    return keys == nullptr ? PreparedFill(out, value_of(distribution), converted)
                           : PreparedFill(out, value_of(distribution), keys->value, converted);
  });
}

void variate_plan_destroy(variate_plan* plan) {
  destroy(plan);
}

variate_status variate_launch(const variate_plan* plan, const DLTensor* out, variate_key key,
                              const variate_host* host) {
  return write_to(out, host, [&](const AnyTensor& tensor) {
    required(plan, "the plan")->value.launch(tensor, to_key(key));
  });
}

variate_status variate_launch_keyed(const variate_plan* plan, const DLTensor* out,
                                    const variate_keys* keys, const variate_host* host) {
  return write_to(out, host, [&](const AnyTensor& tensor) {
    required(plan, "the plan")->value.launch(tensor, value_of(keys));
  });
}

variate_status variate_emit(const variate_distribution* distribution, DLDataType dtype,
                            const char* target, const char* architecture,
                            const variate_options* options, char** source, size_t* size) {
  return guarded([&] {
    *required(source, "the place for the source") = nullptr;
    const Distribution& value = value_of(distribution);
    const DType type = dlpack::dtype_of(dtype);
    const Target parsed = parse_target(required(target, "the target"));
    const Kernel kernel = fill_kernel(value, type, device_kind_of(parsed),
                                      options_for_target(value, type, parsed, to_options(options)));
    const std::string text = emit(kernel, parsed, architecture == nullptr ? "" : architecture);
    *source = new char[text.size() + 1];
    std::memcpy(*source, text.c_str(), text.size() + 1);
    if (size != nullptr) {
      *size = text.size();
    }
  });
}

void variate_free(void* source) {
  delete[] static_cast<char*>(source);
}
