#pragma once

#include "util/database.hpp"

namespace vidette {

/// Copies the tables, with all of their rows that can still be read, into a database that has no
/// rows yet. It copies nothing unless the table `vital` is whole.
void salvage(Database& damaged, Database& fresh, const std::string& vital);

}  // namespace vidette
