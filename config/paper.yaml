# Both methods as published: MIL-CAM (Yu et al. 2020) and point tracking (Lejeune et al. 2018). They need a GPU.
# docs/methods.md and docs/track.md list the choices that the papers leave open.
# Config files merge deeply, so every addition of the default recipe is switched off here by name.
mixed_precision: false

tiling:
  scale: 1.0
  root_width: 4.0  # unused, but a number skips the survey
  dark_share: 0.0  # likewise
  tile_height: 720
  tile_width: 510
  classifier_tiles: 500
  unet_tiles: 1500

classifier:
  encoder: paper
  weights: none
  levels: 5
  width: 64
  crop: null
  batch_size: 1
  bag_pairs: 0
  trusted_share: 1.0
  doubted_share: 0.0
  alarms_per_tile: 1
  loss: {drawn: 0.0, pooled: 0.0, averaged: 1.0}
  unit: epochs
  rounds: [30]
  optimizer: sgd
  learning_rate: 0.0001
  momentum: 0.8
  schedule: constant
  averaging: 0.0

features:
  level: 1
  candidates: 3
  score_levels: 0

bags:
  per_level: 1

milcam:
  start: bag_labels
  standardize: false
  epochs: 20
  batch_size: 1
  learning_rate: 0.001
  momentum: 0.5
  root_weight: 1.0
  least_threshold: 0.0

pseudo_labels:
  least_threshold: 0.0
  least_evidence: 0.0

unet:
  start: fresh
  crop: null
  batch_size: 1
  drawn_crops: 0
  soil_crops: 0
  brown_share: 0.0
  degrade: false
  doubted_share: 0.0
  alarms_per_tile: 1
  root_weight: 50.0
  dice_weight: 0.0
  threshold: 0.9
  least_evidence: 0.0
  unit: epochs
  rounds: [10, 1, 1, 1, 1, 1]
  mask_length: 15
  optimizer: adam
  learning_rate: 0.0001
  momentum: 0.9
  schedule: constant
  averaging: 0.0

crf:
  iterations: 2
  threshold: 0.5
  calibrate: false
  certainty: 0.7
  smooth_distance: 3.0
  smooth_weight: 3.0
  colour_distance: 80.0
  colour_difference: 13.0
  colour_weight: 10.0
  band: null
  least_evidence: 0.0

evaluation:
  fpr: 0.03

compare:
  attention_level: 1

tracking:
  frames: {most_pixels: 1000000}
  superpixels: {count: 520, compactness: 10.0}
  features:
    encoder: auto_encoder
    weights: none
    patches: 600  # unused
    dimensions: null
    width: 64
    epochs: 20
    learning_rate: 0.0001
    point_spread: 0.3
  object_model:
    trees: 500
    positive_share: 1.0
    most_positives: null
    unlabelled_ratio: 1.0
    splits: best
    feature_share: sqrt
    colour_and_place: false
    smoothing: []
    kept_contrast: 1.0  # unused
    calibrate: false
  similarity: {sure_chance: 0.9, neighbours: 5, dimensions: 7, typical: 0.7}
  graph: {least_chance: 0.5, entrance_radius: 0.05, transition_radius: 0.05}
  rounds: {most: 10, least_growth: 0.0}
  edges: {iterations: 0, smooth_weight: 0.0, colour_weight: 0.0, colour_reach: 5.0, colour_difference: 13.0}
