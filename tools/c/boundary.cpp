#include "boundary.hpp"

#include <array>
#include <cstdio>

#include <fmt/core.h>

namespace variate::c {
namespace {

// Compiled programs rely on these sizes. A new member takes its room from `reserved`.
static_assert(sizeof(variate_host) == 96 && sizeof(variate_options) == 200 &&
              sizeof(variate_vulkan_host) == 104);

/// A fixed array, so that recording an error never allocates.
thread_local std::array<char, 2048> last_error = {};

variate_status report(variate_status status, const char* message) {
  std::snprintf(last_error.data(), last_error.size(), "%s", message);
  return status;
}

/// `find_engine` allocates, which a warm fill must not, so it is called only to report an unknown
/// name.
const Engine& engine_named(std::string_view name) {
  const auto found = std::ranges::find(engines(), name, &Engine::name);
  return found != engines().end() ? **found : find_engine(name);
}

Shape to_shape(const i64* numbers, std::size_t rank, const char* name) {
  Shape shape;
  for (const i64 number : std::span(required(numbers, name), rank)) {
    if (number < 0) {
      throw InputError(fmt::format("{} holds {}; give numbers from 0", name, number));
    }
    shape.push_back(number);
  }
  return shape;
}

Buffer<u32> to_status(const DLTensor& problems) {
  const AnyTensor word = dlpack::borrow(problems);
  if (word.dtype() != DType::u32 || element_count(word.shape()) != 1) {
    throw InputError(fmt::format("problems must be one u32, not {} {}", shape_text(word.shape()),
                                 dtype_text(word.dtype())));
  }
  if ((reinterpret_cast<std::uintptr_t>(problems.data) + problems.byte_offset) % sizeof(u32) != 0) {
    throw InputError("problems is written atomically; align it to 4 bytes");
  }
  return Buffer<u32>(word.buffer());
}

}  // namespace

variate_status report_exception() noexcept {
  try {
    throw;
  } catch (const InputError& error) {
    return report(VARIATE_BAD_INPUT, error.what());
  } catch (const InternalError& error) {
    return report(VARIATE_INTERNAL_ERROR, error.what());
  } catch (const Error& error) {
    return report(VARIATE_FAILED, error.what());
  } catch (const std::bad_alloc&) {
    return report(VARIATE_OUT_OF_HOST_MEMORY, "out of host memory; work in smaller pieces");
  } catch (const std::length_error&) {
    return report(VARIATE_OUT_OF_HOST_MEMORY, "that cannot fit in memory; work in smaller pieces");
  } catch (const std::exception& error) {
    return report(VARIATE_INTERNAL_ERROR, error.what());
  } catch (...) {
    return report(VARIATE_INTERNAL_ERROR, "an unknown exception was thrown; check your callbacks");
  }
}

void refuse_null(const char* name) {
  throw InputError(fmt::format("{} is null; give a valid pointer", name));
}

void check_reserved(std::span<const u64> reserved, const char* name) {
  if (std::ranges::any_of(reserved, [](u64 word) { return word != 0; })) {
    throw InputError(fmt::format(
        "{} sets a member that Variate {} lacks; start the struct as zeros, or update Variate",
        name, variate_version()));
  }
}

Host to_host(const variate_host* host) {
  if (host == nullptr) {
    return {};
  }
  check_reserved(host->reserved, "variate_host");
  return {host->stream, host->commands, host->parallel_for, host->pool};
}

FillOptions to_options(const variate_options* options) {
  const variate_options given = options == nullptr ? variate_options{} : *options;
  check_reserved(given.reserved, "variate_options");
  return {.first = given.first,
          .engine = given.engine == nullptr ? default_engine() : engine_named(given.engine),
          .math = given.fast_math != 0 ? Math::fast : Math::exact,
          .tuning = {given.line_size, given.values_per_thread, given.unroll, given.workgroup_size},
          .dimensions = given.dimensions};
}

FillOptions to_options(const variate_options* options, const AnyTensor& out) {
  FillOptions converted = to_options(options);
  if (options != nullptr && (options->global_shape != nullptr || options->origin != nullptr)) {
    converted.shard = {to_shape(options->global_shape, out.shape().size(), "global_shape"),
                       to_shape(options->origin, out.shape().size(), "origin")};
  }
  if (options != nullptr && options->problems != nullptr) {
    converted.status = to_status(*options->problems);
  }
  if (options != nullptr && options->log_prob != nullptr) {
    converted.log_prob = dlpack::borrow(*options->log_prob);
  }
  return converted;
}

}  // namespace variate::c

const char* variate_last_error() {
  return variate::c::last_error.data();
}

const char* variate_version() {
  return VARIATE_VERSION;
}
