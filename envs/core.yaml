# Rules that run no network.
channels: [conda-forge]
dependencies:
  - python=3.11
  - pip
  - cxx-compiler  # builds pydensecrf2
  - pip:
      - av==18.1.1
      - charset-normalizer==3.5.3
      - filelock==4.7.0
      - imagecodecs==2026.3.6
      - jinja2==3.1.6
      - matplotlib==3.11.2
      - nibabel==5.5.0
      - numpy==2.4.6
      - onnxruntime==1.32.0
      - opencv-python-headless==5.1.0.95
      - openpyxl==3.1.5
      - ortools==9.15.6755
      - pillow==13.0.0
      - pydantic==2.14.4
      - pydensecrf2==1.1
      - pyyaml==6.0.5
      - scikit-image==0.26.0
      - scikit-learn==1.9.1
      - scipy==1.17.1
      - tifffile==2026.3.3
      - tqdm==4.70.2
