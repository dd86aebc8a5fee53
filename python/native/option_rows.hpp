#pragma once

#include <nanobind/nanobind.h>

namespace vidette::python {

/// The option table, for what is generated from it.
nanobind::dict optionRows();

}  // namespace vidette::python
