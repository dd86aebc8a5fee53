#pragma once

#include <map>
#include <string>
#include <vector>

#include "vidette/geometry.hpp"

namespace vidette {

struct TrueBox {
  int image;
  int category;
  Box box;
  double area;  ///< Of its mask, which decides whether it is small, medium or large.
  bool crowd;
};

struct FoundBox {
  int image;
  int category;
  Box box;
  float score;
};

/// COCO's twelve box metrics, from 0 to 1, or -1 where no true box counts.
std::vector<std::pair<std::string, double>> cocoMetrics(const std::vector<TrueBox>& truth,
                                                        const std::vector<FoundBox>& found);

/// The mAP of each category that has a true box.
std::map<int, double> averagePrecisions(const std::vector<TrueBox>& truth,
                                        const std::vector<FoundBox>& found);

}  // namespace vidette
