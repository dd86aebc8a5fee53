# The linters. Versions are exact where a newer one may format or warn differently.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=22.1.0
  - clang=22.1.0
  - compiler-rt=22.1.0
  - mypy=1
  - nodejs=22
  - python=3.12
  - ruff=0.16.9
  - shellcheck=0.11.0
