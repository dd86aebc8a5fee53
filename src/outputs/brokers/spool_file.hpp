#pragma once

#include "outputs/brokers/spool.hpp"

// The SQLite file that a Spool is stored in.

namespace vidette {

/// Creates it if need be, and checks all of it. Throws DamagedDatabase if it is not whole.
std::unique_ptr<Database> openSpoolFile(const std::string& path);

/// From a row with all of the table's columns.
Message messageIn(const Database::Row& row);

/// Gives each record that can still be read of a damaged one, maybe more than once. The file stays
/// as it is.
void salvageSpoolFile(const std::string& path, const std::function<void(const Message&)>& take);

}  // namespace vidette
