# All of milcam for a computer with no compiler and no GPU. In the checkout: conda env create -f envs/laptop.yaml
name: milcam
channels: [conda-forge]
dependencies:
  - python=3.12
  - pip
  - cxx-compiler  # builds pydensecrf2
  - pytorch-cpu  # far smaller than the CUDA build on PyPI
  - torchvision
  - pip:
      - ..
