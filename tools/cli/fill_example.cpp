#include "tools/cli/fill_example.hpp"

#include "tools/cli/request.hpp"

namespace variate::cli {

FillExample fill_example(const Arguments& arguments) {
  const Request request = make_request(arguments);
  return {request.distribution, request.dtype, request.shape, request.key, request.options};
}

}  // namespace variate::cli
