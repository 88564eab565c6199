# Goes on top of config/paper.yaml: its method, at a size that tests can afford.
share_cores: false
classifier: {width: 4, levels: 3, rounds: [1]}
milcam: {epochs: 2}
unet: {rounds: [1, 1], mask_length: 1}
tracking:
  superpixels: {count: 100}
  features: {width: 4, epochs: 3, learning_rate: 0.003}
  object_model: {trees: 40}
  rounds: {most: 3}
