# Everything that builds and runs locusfit without root, but for htslib and libBigWig, which
# conda-forge lacks: launch/setup-prefix builds those into the environment. See docs/install.md.
name: locusfit
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gcc_linux-64 14.*
  - gxx_linux-64 14.*
  - sysroot_linux-64 2.28  # The oldest glibc that the result runs on.
  - cmake >=3.22
  - make
  - ninja
  - pkg-config
  - curl
  - bzip2
  - openmpi 5.*
  - hdf5 * nompi*
  - libtorch >=2.10 cpu*
  - libonnx
  - libprotobuf
  - libboost-devel
  - fmt
  - nlohmann_json
  - zlib
  - libdeflate  # Makes htslib faster.
  - libxgboost * cpu*
  - libsvm
  - liblbfgs
