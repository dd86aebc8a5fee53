#include "vidette/catalog.hpp"

#include "support/basics.hpp"

namespace vidette::test {
namespace {

TEST(Catalog, AnApplicationsTablesMigrateOnceAndAReaderSeesThem) {
  const TempFolder folder;
  const StorageOptions options{.folder = folder / "kept", .reserveBytes = 0};
  std::vector<std::string> steps{
      "CREATE TABLE plates (event REFERENCES events ON DELETE CASCADE, text)"};
  {
    Catalog catalog(options);
    catalog.extend("plates", steps);
    const std::int64_t id =
        catalog.addEvent({.camera = "gate", .utcNs = 5, .type = "plate"}, "jpeg");
    catalog.execute("INSERT INTO plates VALUES (?, ?)", {id, "'); DROP TABLE plates"});
    EXPECT_THAT(errorOf([&] { const Catalog second(options); }), HasSubstr("another program"));
  }
  steps.emplace_back("ALTER TABLE plates ADD country DEFAULT 'NO'");
  Catalog catalog(options);
  catalog.extend("plates", steps);
  catalog.extend("plates", steps);
  EXPECT_THAT(errorOf([&] { catalog.extend("plates", {steps[0]}); }), HasSubstr("version 2"));

  Catalog reader(options.folder);
  std::vector<SqlValue> found;
  reader.query("SELECT text, country FROM plates", {}, [&](const auto& row) { found = row; });
  EXPECT_EQ(found, (std::vector<SqlValue>{"'); DROP TABLE plates", "NO"}));
  EXPECT_EQ(reader.thumbnail(reader.events({.camera = "gate"}).at(0).id), "jpeg");
  EXPECT_THAT(errorOf([&] { reader.addEvent({}); }), HasSubstr("only for reading"));
}

}  // namespace
}  // namespace vidette::test
