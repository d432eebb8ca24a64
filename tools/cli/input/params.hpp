#pragma once

#include <span>
#include <string>
#include <vector>

#include "tools/cli/input/array_file.hpp"
#include "variate/distributions/model/distribution.hpp"

namespace variate::cli {

struct ParamFile {
  std::string param;
  FileArray file;
};

/// A distribution's name, and then words like NAME=VALUE, NAME=V1,V2 or NAME=@FILE. What was
/// read from each file is added to `files`.
Distribution parse_distribution(std::span<const std::string> words,
                                std::vector<ParamFile>* files = nullptr);

}  // namespace variate::cli
