# What the kernels' tests link to on aarch64.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - glib
  - gmock
  - gtest
  - libhwy
  - rapidcheck
