# Both methods as published: MIL-CAM (Yu et al. 2020) and point tracking (Lejeune et al. 2018). They need a GPU.
# Only what differs from the defaults stands here. docs/paper.md and docs/track.md list the choices left open.
mixed_precision: false

tiling:
  scale: 1.0
  root_width: 4.0  # unused, but a number skips the survey
  dark_share: 0.0  # likewise
  tile_height: 720
  tile_width: 510
  classifier_tiles: 500
  classifier_counts: bags
  unet_tiles: 1500

classifier:
  lesson: whole_bags
  encoder: paper
  levels: 5
  width: 64
  batch_size: 1
  unit: epochs
  rounds: [30]
  optimizer: sgd
  learning_rate: 0.0001
  momentum: 0.8
  schedule: constant

features: {level: 1, score_levels: 0, untaught: false}

milcam:
  start: bag_labels
  standardize: false
  epochs: 5  # each further relabelling wears the roots down, and so lowers the loss
  batch_size: 1
  learning_rate: 0.001
  momentum: 0.5
  root_weight: 1.0
  least_threshold: 0.0

pseudo_labels: {least_threshold: 0.0, least_evidence: 0.0, doubt: false}

unet:
  lesson: whole_tiles
  start: fresh
  batch_size: 1
  root_weight: 50.0
  dice_weight: 0.0
  season_tiles: 0
  threshold: 0.9
  least_evidence: 0.0
  unit: epochs
  rounds: [10, 1, 1, 1, 1, 1]
  mask_length: 15
  optimizer: adam
  learning_rate: 0.0001
  schedule: constant
  averaging: 0.0

crf:
  iterations: 2
  threshold: 0.5
  follow_crests: false
  certainty: 0.7
  smooth_weight: 3.0
  colour_distance: 80.0
  colour_weight: 10.0
  band: null
  least_evidence: 0.0

compare: {attention_level: 1}

tracking:
  frames: {most_pixels: 1000000}
  superpixels: {count: 520}
  features: {encoder: auto_encoder, dimensions: null}
  # The paper's best figures match a threshold picked with the true masks. Calibrated votes stand in for that, so
  # the trees are grown as in the default. docs/track.md has the authors' own values, and what they score.
  object_model: {trees: 500, feature_share: sqrt, colour_and_place: false, smoothing: [], thin_width: 0}
  graph: {least_chance: 0.6, entrance_radius: 0.15, whole_pieces: false, run_on: 1}
  rounds: {most: 10, least_growth: 0.0, sure_parts: false}
  edges: {iterations: 0}
