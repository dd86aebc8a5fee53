channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_impl_linux-aarch64=14
