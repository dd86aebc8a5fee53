// The Hungarian method by shortest augmenting paths, over a sparse graph: a search only meets the
// few boxes that compete for one another, however large the crowd.

#include "analytics/assignment.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace vidette {
namespace {

constexpr std::size_t kNone = std::numeric_limits<std::size_t>::max();
constexpr double kFar = std::numeric_limits<double>::infinity();

class Solver {
 public:
  explicit Solver(std::span<const Pairing> allowed) : edges_(allowed.begin(), allowed.end()) {
    std::size_t rows = 0;
    std::size_t columns = 0;
    for (const Pairing& edge : edges_) {
      rows = std::max(rows, edge.row + 1);
      columns = std::max(columns, edge.column + 1);
    }
    // Staying unpaired is a column of the row's own, so that every search ends.
    for (std::size_t row = 0; row < rows; ++row) edges_.push_back({row, columns + row, 0});
    std::ranges::stable_sort(edges_, {}, &Pairing::row);
    rows_.resize(rows);
    for (std::size_t i = edges_.size(); i-- > 0;) rows_[edges_[i].row].firstEdge = i;
    columns_.resize(columns + rows);
  }

  std::vector<Pairing> solve() {
    for (std::size_t row = 0; row < rows_.size(); ++row) place(row);
    std::vector<Pairing> chosen;
    for (const Row& row : rows_) {
      if (edges_[row.edge].gain > 0) chosen.push_back(edges_[row.edge]);
    }
    return chosen;
  }

 private:
  struct Row {
    std::size_t firstEdge = 0;
    std::size_t edge = kNone;
  };

  struct Column {
    double price = 0;
    std::size_t row = kNone;
    // For one search:
    double distance = kFar;
    std::size_t viaEdge = kNone;
    bool settled = false;
  };

  double cost(std::size_t edge) const {
    return columns_[edges_[edge].column].price - edges_[edge].gain;
  }

  void reachFrom(std::size_t row, double base) {
    for (std::size_t i = rows_[row].firstEdge; i < edges_.size() && edges_[i].row == row; ++i) {
      Column& column = columns_[edges_[i].column];
      if (column.settled || base + cost(i) >= column.distance) continue;
      if (column.viaEdge == kNone) reached_.push_back(&column);
      column.distance = base + cost(i);
      column.viaEdge = i;
    }
  }

  Column& settleNearest() {
    Column& nearest = **std::ranges::min_element(reached_, {}, [](const Column* column) {
      return std::pair(column->settled, column->distance);
    });
    nearest.settled = true;
    return nearest;
  }

  void place(std::size_t start) {
    reachFrom(start, 0);
    Column* end = &settleNearest();
    while (end->row != kNone) {
      reachFrom(end->row, end->distance - cost(rows_[end->row].edge));
      end = &settleNearest();
    }
    for (std::size_t edge = end->viaEdge; edge != kNone;) {
      const Pairing& pairing = edges_[edge];
      columns_[pairing.column].row = pairing.row;
      const std::size_t released = std::exchange(rows_[pairing.row].edge, edge);
      edge = released == kNone ? kNone : columns_[edges_[released].column].viaEdge;
    }
    const double length = end->distance;
    for (Column* column : reached_) {
      const double price = column->price + (column->settled ? length - column->distance : 0);
      *column = {.price = price, .row = column->row};
    }
    reached_.clear();
  }

  std::vector<Pairing> edges_;
  std::vector<Row> rows_;
  std::vector<Column> columns_;
  std::vector<Column*> reached_;
};

}  // namespace

std::vector<Pairing> bestAssignment(std::span<const Pairing> allowed) {
  return Solver(allowed).solve();
}

}  // namespace vidette
