# What makes the wheel, beside the main environment. Python 3.11 is here for its headers.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - patchelf>=0.17
  - python=3.11
