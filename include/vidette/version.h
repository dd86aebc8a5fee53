#pragma once

/* The version of these headers. A C++ program runs only with a library of the same major and minor
 * version, since structs grow. The C functions and loadable modules run with any later one. */
#define VIDETTE_VERSION_MAJOR 0
#define VIDETTE_VERSION_MINOR 2
#define VIDETTE_VERSION_PATCH 0

/* Whether the headers are of this version or a later one. */
#define VIDETTE_CHECK_VERSION(major, minor, patch)                                           \
  (VIDETTE_VERSION_MAJOR * 1000000 + VIDETTE_VERSION_MINOR * 1000 + VIDETTE_VERSION_PATCH >= \
   (major) * 1000000 + (minor) * 1000 + (patch))
