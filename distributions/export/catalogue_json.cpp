#include "variate/distributions/export/catalogue_json.hpp"

#include <cmath>

#include <nlohmann/json.hpp>

#include "variate/distributions/engines/engine.hpp"
#include "variate/distributions/model/param_text.hpp"

namespace variate::sampling {
namespace {

using Json = nlohmann::ordered_json;

std::string_view sample_name(Sample sample) {
  switch (sample) {
    case Sample::scalar: return "scalar";
    case Sample::vector: return "vector";
    case Sample::matrix: return "matrix";
    case Sample::pick: return "pick";
    case Sample::ordering: break;
  }
  return "ordering";
}

Json describe(const Family& family) {
  const Description& description = family.description;
  Json params = Json::array();
  for (std::size_t k = 0; k < description.params.size(); ++k) {
    const ParamInfo& info = description.params[k];
    params.push_back({{"name", info.name},
                      {"default", Json::parse(param_json(info, family.defaults[k]))},
                      {"range", info.range.text},
                      {"rank", info.rank},
                      {"meaning", info.meaning},
                      {"choices", info.range.choices},
                      {"needs_host", needs_host(info)},
                      {"optional", info.is_optional},
                      {"is_length", description.sets_shape(info)}});
  }
  Json dtypes = Json::array();
  for (const DType dtype : family.dtypes()) {
    dtypes.push_back(name_of(dtype));
  }
  return {{"name", description.name},
          {"summary", description.summary},
          {"parameters", params},
          {"dtypes", dtypes},
          {"default_dtype", name_of(family.default_dtype(default_engine()))},
          {"support", description.support},
          {"method", description.method},
          {"limits", description.limits},
          {"example", description.example},
          {"sample", sample_name(description.sample)},
          {"discrete", description.output != Output::real}};
}

Json describe(const Engine& engine) {
  return {{"name", engine.name},
          {"summary", engine.summary},
          {"word", name_of(engine.word)},
          {"default", &engine == &default_engine()},
          {"stream_bits", engine.stream_bits},
          {"quasi", engine.is_quasi()},
          {"ignores_key", engine.is_quasi() && !engine.is_scrambled}};
}

}  // namespace

std::string catalogue_json(std::span<const Family* const> families) {
  Json json;
  for (const Family* family : families) {
    json["distributions"].push_back(describe(*family));
  }
  for (const Engine* engine : engines()) {
    json["engines"].push_back(describe(*engine));
  }
  return json.dump(2) + "\n";
}

std::string param_json(const ParamInfo& info, const Param& param) {
  if (info.range.kind == Range::Kind::choice) {
    return param.number() < 0 ? "null" : Json(param_text(info, param)).dump();
  }
  return param.is_number() && info.rank == 0 && std::isfinite(param.number())
             ? exact_text(param.number())
             : "null";
}

bool needs_host(const ParamInfo& info) {
  return info.range.kind == Range::Kind::weights || info.rank == 2;
}

}  // namespace variate::sampling
