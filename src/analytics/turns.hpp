#pragma once

#include <span>

#include "vidette/scene.hpp"

// Finding objects in a picture that may lie on its side or upside down, whatever its tag says.

namespace vidette {

/// The stated orientation, then the three that differ from it by quarter turns.
std::vector<Orientation> turnsOf(Orientation stated);

/// Takes a detector's scenes for those, and gives the place of the one in which it was surest.
/// That scene gains, as candidates, what it lacks of all that the first has, and of the others'
/// objects. Once one turn has a sure object, the others' doubtful ones are left out.
std::size_t mergeTurns(std::span<Scene> scenes);

}  // namespace vidette
