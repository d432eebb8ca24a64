#include "tools/cli/fill_spec.hpp"

#include "tools/cli/request.hpp"

namespace variate::cli {

FillSpec fill_spec(const Arguments& arguments) {
  const Request request = make_request(arguments);
  return {request.distribution, request.dtype, request.shape, request.key, request.options};
}

}  // namespace variate::cli
