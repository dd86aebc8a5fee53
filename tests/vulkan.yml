# A Vulkan driver that runs on the CPU, for the tests of GPU inference. Debian's is too old for
# WebGPU.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - mesa-lavapipe=26
