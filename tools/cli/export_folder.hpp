#pragma once

#include "variate/runtime/inspect/export.hpp"

namespace variate::cli {

/// Throws an InputError unless the files, which share a stem, can go into the folder: they replace
/// nothing but an earlier export, and leave no part of that behind.
void check_place(const std::string& folder, const std::vector<ExportedFile>& files);

}  // namespace variate::cli
