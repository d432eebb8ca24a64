#pragma once

#include <string>
#include <utility>
#include <vector>

#include "tools/cli/text_table.hpp"

namespace variate::cli {

/// From 0.
using Columns = std::vector<std::size_t>;

/// The first and the last number of "3" or "2-4". Both are 0 for any other text.
std::pair<std::size_t, std::size_t> range_in(std::string_view pick);
Columns picked_columns(const TextTable& table, const std::string& pick);
/// All but row names, labels and empty margins.
Columns value_columns(const TextTable& table);
/// Throws unless the rows are surely vectors, and not records with an id or with named fields.
void check_batch(const TextTable& table, const Columns& columns);
/// The words of a message that tell how to pick each column of numbers.
std::string offer_of_columns(const TextTable& table);

}  // namespace variate::cli
