# All of milcam for a computer with no compiler and no GPU. In the checkout: conda env create -f envs/laptop.yaml
name: milcam
channels: [conda-forge]
dependencies:
  - python=3.12
  - pip
  - cxx-compiler=1.9  # builds pydensecrf2; later ones are larger
  - sysroot_linux-64=2.17  # the compiler's smallest set of system headers
  - pytorch=*=cpu_generic*  # without CUDA and MKL, which take gigabytes
  - torchvision
  - pip:
      - ..
