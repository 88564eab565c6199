# The default recipe, as small as it can be and still learn the generated example. No download.
share_cores: false  # tests compare weights, and run side by side
classifier: {weights: none, crop: 64, rounds: [60, 20], learning_rate: 0.005}
milcam: {epochs: 5}
unet: {crop: 64, rounds: [20, 30], mask_length: 120, relearning_steps: 40, student: {steps: 200, crop: 64, width: 16}}
tracking:
  superpixels: {count: 150}
  features: {encoder: test_vit.r160_in1k, weights: none, patches: 150}
  object_model: {trees: 40}
compare: {classifier_steps: 150}
