# torch.yaml for older_gpu: a build that has the V100 and the P100, and takes a CUDA 12 driver.
channels: [conda-forge]
dependencies:
  - python=3.11
  - pip
  - cxx-compiler  # builds pydensecrf2
  - pip:
      - charset-normalizer==3.5.3
      - huggingface-hub==2.9.0
      - imagecodecs==2026.3.6
      - numpy==2.4.6
      - onnx==1.24.0
      - onnxruntime==1.32.0
      - opencv-python-headless==5.1.0.95
      - openpyxl==3.1.5
      - pillow==13.0.0
      - pydantic==2.14.4
      - pydensecrf2==1.1
      - safetensors==0.8.0
      - scikit-image==0.26.0
      - joblib==1.6.0
      - scikit-learn==1.9.1
      - scipy==1.17.1
      - tifffile==2026.3.3
      - timm==1.0.32
      - torch==2.7.1
      - torchvision==0.22.1
      - tqdm==4.70.2
