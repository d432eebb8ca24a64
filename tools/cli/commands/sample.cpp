#include <fmt/core.h>

#include "tools/cli/commands/chunks.hpp"
#include "tools/cli/commands/commands.hpp"
#include "tools/cli/output/format.hpp"
#include "tools/cli/output/histogram.hpp"
#include "tools/cli/output/statistics.hpp"
#include "tools/cli/output/terminal.hpp"
#include "tools/cli/output/wording.hpp"
#include "variate/distributions/model/param_text.hpp"
#include "variate/runtime/support/hash.hpp"

namespace variate::cli {
namespace {

constexpr std::string_view indent = "  ";

void ignore(Elements /*chunk*/) {}

void print_digest(const Request& request, const Device& device) {
  runtime::Hasher hasher;
  for_each_chunk(request, device, ignore, [&](Elements chunk) { hasher.add(chunk.bytes()); });
  print(hasher.digest().hex() + "\n");
}

void write_plainly(const Request& request, const Device& device, Format format, OutputFile& file) {
  ArrayWriter writer(file, format, request.dtype, request.shape);
  for_each_chunk(request, device, ignore, [&](Elements chunk) { writer.write(chunk); });
  file.commit();
}

struct Outcome {
  Statistics statistics;
  double seconds = 0;
  u64 bytes = 0;
};

Outcome write_with_progress(const Request& request, const Device& device, Format format,
                            OutputFile& file) {
  const bool is_text = format == Format::csv || format == Format::text;
  file.require_room(is_text ? request.count * 2 : request.size_bytes());
  Statistics statistics(request.count);
  Progress progress(request.count);
  ArrayWriter writer(file, format, request.dtype, request.shape);
  const auto inspect = [&](Elements chunk) { statistics.add(chunk); };
  for_each_chunk(request, device, inspect, [&](Elements chunk) {
    writer.write(chunk);
    progress.advance(chunk.count);
  });
  file.commit();
  return {std::move(statistics), progress.seconds(), file.bytes_written()};
}

std::string headline(const Request& request, const std::string& label, u64 bytes) {
  return fmt::format("Wrote {} {} value{} of {} to {} ({})\n", size_text(request.shape),
                     name_of(request.dtype), request.count == 1 ? "" : "s",
                     sampling::call_text(request.distribution), label,
                     bytes_text(static_cast<double>(bytes)));
}

std::string summary(const DeviceInfo& device, const Outcome& outcome) {
  const Moments& moments = outcome.statistics.moments();
  if (moments.count == 0) {
    return {};
  }
  const Number deviation = moments.deviation();
  const std::string speed = fmt::format(
      "{}, {}/s, in {}", rate_text(static_cast<double>(moments.count) / outcome.seconds),
      bytes_text(static_cast<double>(outcome.bytes) / outcome.seconds),
      seconds_text(outcome.seconds));
  const Table table = {{"device", device_text(device)},
                       {"speed", speed},
                       {"mean", rounded_text(moments.mean, deviation)},
                       {"deviation", rounded_text(deviation, deviation)},
                       {"range", fmt::format("{} to {}", rounded_text(moments.least, deviation),
                                             rounded_text(moments.greatest, deviation))}};
  const std::string histogram = histogram_text(outcome.statistics.kept(), indent);
  return table_text(table, indent) + (histogram.empty() ? "" : "\n") + histogram;
}

}  // namespace

void run_sample(const Arguments& arguments) {
  const Request request = make_request(arguments);
  if (arguments.digest && arguments.output) {
    throw InputError("--digest prints only a hash and writes no file; leave out either it or -o");
  }
  const Destination destination = find_destination(arguments.output.value_or("-"));
  const Format format = arguments.output ? format_of(*arguments.output, destination) : Format::text;

  const Device device = open_device(request);
  prepare_chunks(request, device);
  for (const auto& [param, file] : request.files) {
    tell(fmt::format("variate: {} is {}\n", param, reading_text(file)));
  }
  if (!arguments.seed) {
    tell(fmt::format("variate: to repeat these values, add --seed {}\n", request.key.seed));
  }
  if (arguments.digest) {
    print_digest(request, device);
    return;
  }
  OutputFile file(destination);
  if (destination.kind == Destination::Kind::inherited) {
    write_plainly(request, device, format, file);
    return;
  }
  const Outcome outcome = write_with_progress(request, device, format, file);
  tell(headline(request, destination.label, outcome.bytes) + summary(device.info(), outcome));
}

}  // namespace variate::cli
