$schema: https://json-schema.org/draft/2020-12/schema
description: The keys of config/config.yaml, which config/README.md explains.

$defs:
  count: &count {type: integer, minimum: 1}
  count_or_zero: &count_or_zero {type: integer, minimum: 0}
  positive: &positive {type: number, exclusiveMinimum: 0}
  weight: &weight {type: number, minimum: 0}
  share: &share {type: number, minimum: 0, maximum: 1}
  inertia: &inertia {type: number, minimum: 0, exclusiveMaximum: 1}
  chance: &chance {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
  path: &path {type: [string, "null"]}
  section: &section {type: object, additionalProperties: false}
  training: &training
    crop: {type: [integer, "null"], minimum: 32}
    batch_size: *count
    unit: {enum: [steps, epochs]}
    rounds: {type: array, minItems: 1, items: *count}
    optimizer: {enum: [adamw, adam, sgd]}
    learning_rate: *positive
    momentum: *inertia
    schedule: {enum: [one_cycle, constant]}
    averaging: *inertia
    doubted_share: *inertia
    alarms_per_tile: *count

<<: *section
properties:
  samples: *path
  tile_labels: *path
  exclusions: *path
  seed: *count_or_zero
  device: {enum: [auto, cuda, cpu]}
  mixed_precision: {type: boolean}
  supervision: {enum: [labels, masks]}
  check_share: {type: number, minimum: 0, maximum: 0.4}
  checkpoint_seconds: *weight

  tiling:
    <<: *section
    properties:
      scale: {type: [number, string], pattern: ^auto$, minimum: 0.05, maximum: 2}
      root_width: {type: [number, string], pattern: ^auto$, minimum: 1}
      dark_share: {type: [number, string], pattern: ^auto$, minimum: 0, maximum: 1}
      tile_height: {type: integer, minimum: 32}
      tile_width: {type: integer, minimum: 32}
      classifier_tiles: *count
      unet_tiles: *count

  classifier:
    <<: *section
    properties:
      <<: *training
      encoder: {type: string, pattern: "^[A-Za-z0-9_.-]+$"}
      weights: *path
      levels: {type: integer, minimum: 2, maximum: 5}
      width: *count
      bag_pairs: *count_or_zero
      trusted_share: *share
      loss:
        <<: *section
        properties: {drawn: *weight, pooled: *weight, averaged: *weight}

  features:
    <<: *section
    properties:
      level: {type: [integer, string], pattern: ^decoder$, minimum: 1, maximum: 5}
      candidates: *count
      score_levels: {type: integer, minimum: 0, maximum: 256}

  bags:
    <<: *section
    properties:
      per_level: *count

  milcam:
    <<: *section
    properties:
      start: {enum: [classifier, bag_labels]}
      standardize: {type: boolean}
      epochs: *count
      batch_size: *count
      learning_rate: *positive
      momentum: *inertia
      root_weight: *positive
      least_threshold: *inertia

  pseudo_labels:
    <<: *section
    properties:
      least_threshold: *inertia
      least_evidence: *weight

  unet:
    <<: *section
    properties:
      <<: *training
      start: {enum: [classifier, fresh]}
      drawn_crops: *count_or_zero
      soil_crops: *count_or_zero
      brown_share: *share
      degrade: {type: boolean}
      root_weight: *positive
      dice_weight: *weight
      threshold: *chance
      least_evidence: *weight
      mask_length: *count

  crf:
    <<: *section
    properties:
      iterations: *count_or_zero
      threshold: *chance
      calibrate: {type: boolean}
      certainty: {type: [number, "null"], exclusiveMinimum: 0.5, exclusiveMaximum: 1}
      smooth_distance: *positive
      smooth_weight: *weight
      colour_distance: *positive
      colour_difference: *positive
      colour_weight: *weight
      band: {type: [integer, "null"], minimum: 0}
      least_evidence: *weight

  evaluation:
    <<: *section
    properties:
      fpr: *chance

  compare:
    <<: *section
    properties:
      seeds: {type: integer, minimum: 1, maximum: 50}
      attention: &method_keys {type: array, uniqueItems: true, items: {type: string}}
      attention_level: {type: integer, minimum: 1, maximum: 5}
      noisy_copies: *count
      noise: *positive
      baselines: *method_keys
      superpixel_size: {type: integer, minimum: 3}

  model: {type: string}
  images: *path
  traced_lengths: *path
  predict:
    <<: *section
    properties:
      mm_per_px: &optional_size {type: [number, "null"], exclusiveMinimum: 0}
      mm_per_px_y: *optional_size
      window_pitch_mm: *optional_size
      tube_angle: {type: number, minimum: 0, maximum: 90}
      surface_window: {type: integer}
      diameter_classes_px: &edges {type: array, items: *positive}
      diameter_classes_mm: *edges
      exports: {type: array, uniqueItems: true, items: {enum: [rhizovision, rootpainter, rsml]}}
      review_images: *count

  sequences: *path
  tracking:
    <<: *section
    properties:
      frames:
        <<: *section
        properties:
          most_pixels: {type: integer, minimum: 1024}
      superpixels:
        <<: *section
        properties:
          count: {type: integer, minimum: 4}
          compactness: *positive
      features:
        <<: *section
        properties:
          encoder: {type: string, pattern: "^(auto_encoder|(test_)?vit[A-Za-z0-9_.-]*)$"}
          weights: *path
          patches: *count
          dimensions: &optional_count {type: [integer, "null"], minimum: 1}
          width: *count
          epochs: *count
          learning_rate: *positive
          point_spread: *positive
      object_model:
        <<: *section
        properties:
          trees: *count
          positive_share: {type: number, exclusiveMinimum: 0, maximum: 1}
          most_positives: *optional_count
          unlabelled_ratio: {type: number, minimum: 1}
          splits: {enum: [best, random]}
          feature_share: {type: [number, string], pattern: ^sqrt$, exclusiveMinimum: 0, maximum: 1}
          colour_and_place: {type: boolean}
          smoothing: {type: array, items: *positive}
          kept_contrast: *share
          calibrate: {type: boolean}
      similarity:
        <<: *section
        properties: {sure_chance: *chance, neighbours: *count, dimensions: *count, typical: *chance}
      graph:
        <<: *section
        properties: {least_chance: *chance, entrance_radius: &radius {type: number, minimum: 0, maximum: 1.5}, transition_radius: *radius}
      rounds:
        <<: *section
        properties: {most: *count, least_growth: *weight}
      edges:
        <<: *section
        properties:
          iterations: *count_or_zero
          smooth_weight: *weight
          colour_weight: *weight
          colour_reach: *positive
          colour_difference: *positive

  sweep:
    description: Each combination of its lists is checked against this schema in turn.
    type: object
