#include "option_rows.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "job/options.hpp"

namespace vidette::python {
namespace {

template <typename Table, typename Owner>
nanobind::list rowsOf(const Table& table, const Owner& usual) {
  // In the order of Option::Member and of Form.
  constexpr std::array kTypes{"flag", "integer", "number", "number", "text", "list"};
  constexpr std::array kForms{"plain",        "repeated", "choice",  "path",
                              "model",        "location", "address", "seconds",
                              "milliseconds", "polygons", "dataset"};
  nanobind::list rows;
  for (const Option<Owner>& option : table) {
    nanobind::dict row;
    row["key"] = option.key;
    row["type"] = kTypes.at(option.member.index());
    row["form"] = kForms.at(static_cast<std::size_t>(option.form));
    row["value"] = option.value;
    row["help"] = option.help;
    row["least"] = option.least;
    row["most"] = option.most;
    row["default"] = option.in(usual, [](const auto& value) { return nanobind::cast(value); });
    row["flag"] = option.flagName();
    row["property"] = option.property != nullptr ? option.property : "";
    row["table"] = option.has(kTable);
    row["per_source"] = option.has(kPerSource);
    rows.append(row);
  }
  return rows;
}

}  // namespace

nanobind::dict optionRows() {
  nanobind::dict tables;
  tables["stage"] = rowsOf(kStageOptions, Stage{});
  tables["source"] = rowsOf(kSourceOptions, Source{});
  tables["outputs"] = rowsOf(kOutputOptions, Outputs{});
  tables["job"] = rowsOf(kJobOptions, usualJob());
  return tables;
}

}  // namespace vidette::python
