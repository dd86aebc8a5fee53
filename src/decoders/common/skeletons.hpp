#pragma once

#include <span>
#include <string_view>

#include "decoders/common/family_match.hpp"

namespace vidette {

/// The names of a family's keypoints and the lines between them.
struct Skeleton {
  std::string_view names{};  ///< With commas between them.
  std::span<const Link> links{};
};

extern const Skeleton kCocoBody;       ///< 17 points.
extern const Skeleton kBlazePoseBody;  ///< 33, of which the first 25 are the upper body.
extern const Skeleton kHand;           ///< 21.
extern const Skeleton kFiveFacePoints;

/// COCO's for 17 points, else one without names.
Skeleton usualSkeleton(std::size_t count);

/// Gives an object its keypoints, with the user's names and links or else the skeleton's.
void setKeypoints(Object& object, std::vector<Keypoint> points, const Skeleton& skeleton,
                  const DecoderSpec& spec);

/// Adds an object that is nothing but keypoints, if it scores enough. Its box is around the
/// confident ones. Null if it was not added.
Object* addPose(const Decoding& run, float score, std::vector<Keypoint> points,
                const Skeleton& skeleton);

float meanConfidence(std::span<const Keypoint> points);

/// The match of a model that finds the keypoints of one kind of thing.
FamilyMatch poseMatch(FamilyMatch::Level level, std::string_view label, int keypoints,
                      std::function<void(const Decoding&)> decode);

}  // namespace vidette
