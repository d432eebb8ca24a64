#include "tools/cli/commands/commands.hpp"
#include "tools/cli/input/request.hpp"
#include "tools/cli/output/output_file.hpp"
#include "variate/distributions/export/explore_fill.hpp"
#include "variate/distributions/model/broadcast.hpp"

namespace variate::cli {

void run_explore(const Arguments& arguments) {
  FillSpec fill = fill_spec(arguments);
  const bool has_own_shape = !batch_shape(fill.distribution).empty() ||
                             point_width(fill.distribution) ||
                             fill.distribution.family().description.sample == Sample::ordering;
  if (!arguments.size && !has_own_shape) {
    Arguments sized = arguments;
    sized.size = element_count(fill.shape) == 1 ? "65536" : "1024";
    fill = fill_spec(sized);
  }
  if (!arguments.output) {
    throw InputError("explore needs a file, as in -o page.html");
  }
  const Destination destination = find_destination(*arguments.output);
  write_file(destination, explore_fill(fill));
}

}  // namespace variate::cli
