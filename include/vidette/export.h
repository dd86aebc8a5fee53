#pragma once

#include "vidette/version.h"

/* Marks what libvidette exports. Every other symbol is hidden. */
#define VIDETTE_API __attribute__((visibility("default")))
