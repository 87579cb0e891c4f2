# What building jitrun needs, from conda-forge: for a system that has no LLVM 22 of its own.
# docs/installing.md has the commands.
name: jitrun
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cmake>=3.25
  - cxx-compiler
  - c-compiler
  - clangxx=22
  - sysroot_linux-64>=2.34
  - ninja
  - pkg-config
  - llvmdev=22
  - clangdev=22
  - lld=22
  - zlib
  - zstd
  - cli11
  - dlpack
  - fmt>=12
  - libpng
  - nlohmann_json
  - rapidjson
  - spdlog>=1.16
  - xxhash
  - doctest
  - lit=22
  - python=3.13
  - pip
