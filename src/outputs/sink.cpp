#include "outputs/sink.hpp"

#include "outputs/earlier_rows.hpp"

namespace vidette {

TableWriter::TableWriter(SinkContext& context, const std::string& path)
    : context_(context), table_(path.empty() ? nullptr : context.lease->tables.at(path).get()) {
  if (table_ != nullptr && !context.input.live()) table_->requireWorking();
}

void TableWriter::put(std::string rows, bool perishable) {
  if (table_ == nullptr) return;
  if (context_.input.live()) return table_->post(std::move(rows), perishable);
  if (rows.empty() && table_->started()) return;
  table_->write(rows);
  context_.checksum += checksumOf(rows);
}

}  // namespace vidette
