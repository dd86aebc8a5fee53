#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace vidette {

/// Class names by id. An id without a name has an empty one.
struct Labels {
  std::vector<std::string> names{};
  std::map<int, std::uint32_t> colors{};  ///< 0xRRGGBBAA.
  bool onlyNamed = false;  ///< The file gave ids, and the classes that it left out are unwanted.

  bool has(int id) const;
  std::optional<std::uint32_t> colorOf(int id) const;

  /// The name, or the id as text where there is none.
  std::string nameOf(int id) const;

  /// COCO's 80 classes, numbered from 0.
  static Labels coco();
  /// The same by their ids in COCO's annotations, which run from 1 to 90 with gaps.
  static Labels cocoById();
  /// PASCAL VOC's 20 classes, after `background` if that is asked for.
  static Labels voc(bool background);
  /// For coco, coco-91 and voc.
  static std::optional<Labels> builtIn(std::string_view name);
  /// From names with commas between them.
  static Labels listed(std::string_view names);
};

inline constexpr int kCocoClasses = 80;
inline constexpr int kCocoIds = 91;
/// The most classes that a model or a label file may have.
inline constexpr int kMaxClasses = 100'000;

/// The places of the names that mean a class: its label in any case, or its id. A list that was
/// split at commas has a label with commas as several names in a row.
std::vector<std::size_t> namesOfClass(std::string_view label, int classId,
                                      const std::vector<std::string>& names);

}  // namespace vidette
