#pragma once

#include "options.hpp"

namespace vidette::cli {

/// The flags for lines, zones, ignored areas and the ground.
class SiteArguments {
 public:
  explicit SiteArguments(CLI::App& app);

  Site site() const;

 private:
  std::vector<Zone> zonesFrom(const std::vector<std::string>& texts) const;

  std::vector<std::string> lines_;
  std::vector<std::string> zones_;
  std::vector<std::string> directions_;
  std::string anchor_;
  double dwellSeconds_ = 0;
  Site rest_;
};

}  // namespace vidette::cli
