# What the kernels link to on aarch64.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - libglib
  - libhwy
