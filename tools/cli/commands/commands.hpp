#pragma once

#include "tools/cli/input/arguments.hpp"

namespace variate::cli {

// Each throws an InputError for bad input, before it opens a device or makes a file.

void run_sample(const Arguments& arguments);
void run_emit(const Arguments& arguments);
void run_explore(const Arguments& arguments);
void run_export(const Arguments& arguments);
void run_bundle(const Arguments& arguments);
void run_bench(const Arguments& arguments);
void run_tune(const Arguments& arguments);
void run_devices(const Arguments& arguments);
void run_list(const Arguments& arguments);
void run_cache(const Arguments& arguments);

}  // namespace variate::cli
