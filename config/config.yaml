# The default recipe. config/README.md explains every key.
samples: null
tile_labels: null
exclusions: null

seed: 0
device: auto
mixed_precision: true
supervision: labels
check_share: 0.1
checkpoint_seconds: 60

tiling:
  scale: auto
  root_width: auto
  dark_share: auto
  tile_height: 384
  tile_width: 384
  classifier_tiles: 600
  unet_tiles: 1000

classifier:
  encoder: resnet18.a1_in1k
  weights: pretrained
  levels: 3
  width: 16
  crop: 96
  batch_size: 8
  bag_pairs: 1
  trusted_share: 0.5
  doubted_share: 0.15
  alarms_per_tile: 1
  loss: {drawn: 1.0, pooled: 0.03, averaged: 0.03}
  unit: steps
  rounds: [200, 200, 200]
  optimizer: adamw
  learning_rate: 0.002
  momentum: 0.9
  schedule: one_cycle
  averaging: 0.0

features:
  level: decoder
  candidates: 3
  score_levels: 32

bags:
  per_level: 1

milcam:
  start: classifier
  standardize: true
  epochs: 3
  batch_size: 256
  learning_rate: 0.05
  momentum: 0.9
  root_weight: 2.0
  least_threshold: 0.3

pseudo_labels:
  least_threshold: 0.3
  least_evidence: 20.0

unet:
  start: classifier
  crop: 96
  batch_size: 6
  drawn_crops: 6
  soil_crops: 2
  brown_share: 0.2
  degrade: true
  doubted_share: 0.15
  alarms_per_tile: 30
  root_weight: 1.0
  dice_weight: 1.0
  threshold: 0.7
  least_evidence: 30.0
  unit: steps
  rounds: [400, 400, 400]
  mask_length: 1800
  optimizer: adamw
  learning_rate: 0.002
  momentum: 0.9
  schedule: one_cycle
  averaging: 0.98

crf:
  iterations: 2
  threshold: 0.3
  calibrate: false
  certainty: null
  smooth_distance: 3.0
  smooth_weight: 0.75
  colour_distance: 10.0
  colour_difference: 13.0
  colour_weight: 1.5
  band: 3
  least_evidence: 50.0

evaluation:
  fpr: 0.03

compare:
  seeds: 3
  attention: [cam, grad_cam, grad_cam_pp, smoothgrad, smooth_grad_cam_pp, score_cam]
  attention_level: 2
  noisy_copies: 4
  noise: 0.02
  baselines: [mi_ace, mi_svm, mi_forests]
  superpixel_size: 10

model: results/model
images: null
traced_lengths: null
predict:
  mm_per_px: null
  mm_per_px_y: null
  window_pitch_mm: null
  tube_angle: 0.0
  surface_window: 1
  diameter_classes_px: [4.0, 8.0, 16.0]
  diameter_classes_mm: [0.25, 0.5, 1.0, 2.0]
  exports: []
  review_images: 30

sequences: null
tracking:
  frames:
    most_pixels: 160000
  superpixels:
    count: 1000
    compactness: 10.0
  features:
    encoder: vit_small_patch14_reg4_dinov2.lvd142m
    weights: pretrained
    patches: 600
    dimensions: 16
    width: 64
    epochs: 20
    learning_rate: 0.0001
    point_spread: 0.3
  object_model:
    trees: 100
    positive_share: 0.7
    most_positives: 100
    unlabelled_ratio: 30.0
    splits: random
    feature_share: 0.3
    colour_and_place: true
    smoothing: [0.3, 1.0, 3.0, 10.0, 30.0]
    kept_contrast: 0.75
    calibrate: true
  similarity:
    sure_chance: 0.9
    neighbours: 5
    dimensions: 7
    typical: 0.7
  graph:
    least_chance: 0.5
    entrance_radius: 0.5
    transition_radius: 0.05
  rounds:
    most: 3
    least_growth: 0.1
  edges:
    iterations: 3
    smooth_weight: 1.0
    colour_weight: 1.5
    colour_reach: 4.0
    colour_difference: 13.0

sweep: {}
