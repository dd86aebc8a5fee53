#include "vidette/catalog.hpp"

#include <fcntl.h>

#include "recording/mounts.hpp"
#include "support/basics.hpp"
#include "util/database.hpp"
#include "util/open_file.hpp"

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

/// Zeroes the page of the catalog that `sql` names.
void spoilPage(const std::string& path, const char* sql) {
  std::int64_t page = 0;
  std::int64_t size = 0;
  {
    Database database(path);
    page = database.integer(sql);
    size = database.integer("PRAGMA page_size");
  }
  OpenFile(path, O_WRONLY).write((page - 1) * size, std::string(size, '\0'));
}

TEST(Catalog, DamageCostsOnlyTheRowsThatItHit) {
  constexpr int kEvents = 1000;
  const std::vector<std::string> steps{"CREATE TABLE plates (event REFERENCES events, text)"};
  for (const auto& [sql, least] :
       {std::pair("SELECT rootpage FROM sqlite_master WHERE name = 'events_by_time'", kEvents),
        std::pair("SELECT rootpage FROM sqlite_master WHERE name = 'segments'", kEvents),
        std::pair("SELECT page_count - 20 FROM pragma_page_count", kEvents - 40)}) {
    const TempFolder folder;
    const StorageOptions options{.folder = folder / "kept", .reserveBytes = 0};
    {
      Catalog catalog(options);
      catalog.extend("plates", steps);
      for (int i = 1; i <= kEvents; ++i)
        catalog.addEvent({.camera = "gate", .utcNs = i, .details = std::string(500, 'x')});
      catalog.execute("INSERT INTO plates VALUES (1, 'AB 123')");
    }
    spoilPage(folder / "kept/catalog.db", sql);
    std::string notes;
    {
      Catalog catalog(options, [&](const std::string& text) { notes += text; });
      catalog.extend("plates", steps);
      EXPECT_GE(std::ssize(catalog.events({.limit = kEvents})), least) << sql;
      EXPECT_EQ(catalog.addEvent({.camera = "gate", .utcNs = kEvents + 1}), kEvents + 1);
      std::vector<SqlValue> plate;
      catalog.query("SELECT text FROM plates", {}, [&](const auto& row) { plate = row; });
      EXPECT_EQ(plate, std::vector<SqlValue>{"AB 123"});
    }
    EXPECT_THAT(notes, HasSubstr("the catalog is damaged")) << sql;
  }
}

TEST(Catalog, ProtectedSpansOutlastTheCatalog) {
  const TempFolder folder;
  const StorageOptions options{.folder = folder / "kept", .reserveBytes = 0};
  {
    Catalog catalog(options);
    const std::int64_t first = catalog.protect({.span = {1, 2}});
    catalog.protect({.camera = "gate", .span = {3, 4}, .note = "\"théft\"\n"});
    EXPECT_TRUE(catalog.unprotect(first));
    EXPECT_FALSE(catalog.unprotect(first));
    EXPECT_THAT(errorOf([&] { catalog.protect({.span = {2, 2}}); }), HasSubstr("end after"));
  }
  std::filesystem::remove(folder / "kept/catalog.db");
  const Catalog catalog(options);
  for (const auto& spans : {catalog.protectedSpans(), Catalog(options.folder).protectedSpans()}) {
    ASSERT_EQ(spans.size(), 1);
    EXPECT_EQ(spans[0].note, "\"théft\"\n");
    EXPECT_EQ(spans[0].span.endNs, 4);
  }
}

TEST(Mounts, NameTheFileSystemOfAPath) {
  EXPECT_EQ(mountOf("/proc/self/status").type, "proc");
  EXPECT_EQ(mountOf("/process").point, "/");
  EXPECT_FALSE(mountOf("/proc").isRemote());
  EXPECT_TRUE((Mount{"/mnt/nas", "nfs4"}.isRemote()));
}

}  // namespace
}  // namespace vidette::test
