# Written from src/milcam/settings by `python -m milcam.settings.reference`.
$defs:
  Audit:
    additionalProperties: false
    properties:
      folder: {default: audit, description: where the sample and your answers are kept, format: path, title: Folder, type: string}
      size: {default: 0, description: 'how many images `predict` draws, by `seed`; raising it keeps those drawn. `milcam audit`
          starts with 60', maximum: 100000, minimum: 0, title: Size, type: integer}
    title: Audit
    type: object
  Bags:
    additionalProperties: false
    properties:
      per_level: {default: 1, description: pixels drawn for each level and bag, minimum: 1, title: Per Level, type: integer}
    title: Bags
    type: object
  Classifier:
    additionalProperties: false
    properties:
      alarms_per_tile: {default: 1, description: the false alarms of a soil tile that are shown again, minimum: 1, title: Alarms
          Per Tile, type: integer}
      averaging: {default: 0.0, description: inertia of the averaged weights that teach and are kept; 0 takes the latest,
        exclusiveMaximum: 1, minimum: 0, title: Averaging, type: number}
      bag_pairs: {default: 1, description: root and soil crops a batch that carry only their bag's label, minimum: 0, title: Bag
          Pairs, type: integer}
      batch_size: {default: 8, description: 'crops, tiles or bags a step', minimum: 1, title: Batch Size, type: integer}
      crop: {default: 96, description: the side of a training crop; `lesson` chooses between crops and whole tiles, minimum: 32,
        title: Crop, type: integer}
      doubted_share: {default: 0.15, description: 'the share of soil tiles, those with the surest alarms, that sit a round
          out as perhaps mislabelled', exclusiveMaximum: 1, minimum: 0, title: Doubted Share, type: number}
      encoder: {default: resnet18.a1_in1k, description: 'a convolutional timm model, or `paper`', pattern: '^[A-Za-z0-9_.-]+$',
        title: Encoder, type: string}
      flips: {default: true, description: turn and mirror whole bags and tiles at random; crops always are, title: Flips,
        type: boolean}
      learning_rate: {default: 0.002, description: at its peak, exclusiveMinimum: 0, title: Learning Rate, type: number}
      lesson:
        default: crops
        description: '`crops` with drawn roots, or the paper''s `whole_bags`, with bag labels alone and no decoder'
        enum: [crops, whole_bags]
        title: Lesson
        type: string
      levels: {default: 3, description: encoder levels used, maximum: 5, minimum: 2, title: Levels, type: integer}
      loss:
        $ref: '#/$defs/Losses'
        default: {averaged: 0.03, drawn: 1.0, pooled: 0.03}
      momentum: {default: 0.9, description: 'of SGD, or Adam''s first beta', exclusiveMaximum: 1, minimum: 0, title: Momentum,
        type: number}
      optimizer:
        default: adamw
        description: how the weights follow the gradient
        enum: [muon, adamw, adam, sgd]
        title: Optimizer
        type: string
      rounds:
        default: [200, 200, 200]
        description: each round's length; false alarms are looked for between rounds
        items: {minimum: 1, type: integer}
        minItems: 1
        title: Rounds
        type: array
      schedule:
        default: one_cycle
        description: of the learning rate
        enum: [one_cycle, constant]
        title: Schedule
        type: string
      settling: {default: 0.0, description: 'the last share of the steps, in which batch norm uses its stored means', maximum: 1,
        minimum: 0, title: Settling, type: number}
      trusted_share: {default: 0.5, description: 'the share of root bags, the most root-like first, whose label is taught',
        maximum: 1, minimum: 0, title: Trusted Share, type: number}
      unit:
        default: steps
        description: of `rounds`
        enum: [steps, epochs]
        title: Unit
        type: string
      weights:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: pretrained
        description: '`pretrained` (fetched once), a file of timm weights, or `none`'
        title: Weights
      width: {default: 16, description: channels at the decoder's finest level, minimum: 1, title: Width, type: integer}
    title: Classifier
    type: object
  Compare:
    additionalProperties: false
    properties:
      attention:
        default: [cam, grad_cam, grad_cam_pp, smoothgrad, smooth_grad_cam_pp, score_cam]
        description: the methods of Table 1; `score_cam` costs more than all the others together
        items: {type: string}
        title: Attention
        type: array
      attention_level: {default: 2, description: the encoder level that the gradient methods and Score-CAM look at, maximum: 5,
        minimum: 1, title: Attention Level, type: integer}
      baselines:
        default: [mi_ace, mi_svm, mi_forests]
        description: the MIL baselines of Table 2
        items: {type: string}
        title: Baselines
        type: array
      classifier_steps: {default: 800, description: 'bags shown to Table 1''s own classifier, which is trained unless `classifier.lesson`
          is `whole_bags`', minimum: 1, title: Classifier Steps, type: integer}
      learning_rate: {default: 0.0003, description: of that classifier, exclusiveMinimum: 0, title: Learning Rate, type: number}
      noise: {default: 0.02, description: 'its deviation, as a share of the brightness range', exclusiveMinimum: 0, title: Noise,
        type: number}
      noisy_copies: {default: 4, description: of the two smoothed methods, minimum: 1, title: Noisy Copies, type: integer}
      seeds: {default: 3, description: 'how many runs, counted up from `seed`', maximum: 50, minimum: 1, title: Seeds, type: integer}
      superpixel_size: {default: 10, description: 'the baselines'' superpixels, in pixels at working scale', minimum: 3, title: Superpixel
          Size, type: integer}
    title: Compare
    type: object
  Crf:
    additionalProperties: false
    properties:
      band:
        anyOf:
        - {minimum: 0, type: integer}
        - {type: 'null'}
        default: 3
        description: refine only this many pixels around possible roots; `null` is all
        title: Band
      calibrate: {default: false, description: 'choose `threshold` by the `val` masks, on which the result then depends',
        title: Calibrate, type: boolean}
      certainty:
        anyOf:
        - {exclusiveMaximum: 1, exclusiveMinimum: 0.5, type: number}
        - {type: 'null'}
        default: null
        description: give every pixel this certainty in place of the U-Net's own, as the paper does
        title: Certainty
      colour_difference: {default: 13.0, description: 'of the appearance kernel, in 8-bit levels', exclusiveMinimum: 0, title: Colour
          Difference, type: number}
      colour_distance: {default: 10.0, description: 'of the appearance kernel, in pixels', exclusiveMinimum: 0, title: Colour
          Distance, type: number}
      colour_weight: {default: 1.5, description: of the appearance kernel, minimum: 0, title: Colour Weight, type: number}
      false_cost: {default: 2.5, description: 'as for the U-Net; less finds more roots, and more false ones', exclusiveMinimum: 0,
        title: False Cost, type: number}
      follow_crests: {default: true, description: 'find faint roots at `threshold`, but end clear ones where their scores
          fall; not under `supervision: masks`', title: Follow Crests, type: boolean}
      iterations: {default: 0, description: 'mean-field steps of the dense CRF, which moves edges and erases the thinnest
          roots', minimum: 0, title: Iterations, type: integer}
      least_evidence: {default: 0.0, description: 'as for the pseudo-labels; `supervision: masks` applies none', minimum: 0,
        title: Least Evidence, type: number}
      least_sureness:
        anyOf:
        - {minimum: 0, type: number}
        - {const: auto, type: string}
        default: auto
        description: with `follow_crests`, drop a piece whose mean log-odds pass `threshold` by less; `auto` goes with it
        title: Least Sureness
      smooth_distance: {default: 3.0, description: 'of the smoothness kernel, in the image''s pixels', exclusiveMinimum: 0,
        title: Smooth Distance, type: number}
      smooth_weight: {default: 0.75, description: of the smoothness kernel, minimum: 0, title: Smooth Weight, type: number}
      threshold:
        anyOf:
        - {exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}
        - {const: auto, type: string}
        default: auto
        description: the U-Net's probability at which root and soil are even; `auto` is fitted to the bags
        title: Threshold
    title: Crf
    type: object
  Descriptors:
    additionalProperties: false
    properties:
      dimensions:
        anyOf:
        - {minimum: 1, type: integer}
        - {type: 'null'}
        default: 24
        description: principal components kept; `null` keeps all channels
        title: Dimensions
      encoder: {default: vit_small_patch14_reg4_dinov2.lvd142m, description: 'a timm vision transformer, or the paper''s `auto_encoder`',
        pattern: '^(auto_encoder|(test_)?vit[A-Za-z0-9_.-]*)$', title: Encoder, type: string}
      epochs: {default: 2, description: of the auto-encoder, minimum: 1, title: Epochs, type: integer}
      learning_rate: {default: 0.0001, description: of the auto-encoder, exclusiveMinimum: 0, title: Learning Rate, type: number}
      patches: {default: 400, description: 'the transformer''s patches a frame, which set most of the time; under 24 frames
          get more', minimum: 1, title: Patches, type: integer}
      pixels:
        anyOf:
        - {minimum: 1, type: integer}
        - {type: 'null'}
        default: 5000
        description: the auto-encoder sees frames resized to about this; `null` is their own size
        title: Pixels
      point_spread: {default: 0.3, description: 'the Gaussian that weights its loss, as a share of the width', exclusiveMinimum: 0,
        title: Point Spread, type: number}
      weights:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: pretrained
        description: as for `classifier`
        title: Weights
      width: {default: 32, description: the auto-encoder's channels at its finest level; its bottleneck has 16 times as many,
        minimum: 1, title: Width, type: integer}
    title: Descriptors
    type: object
  Edges:
    additionalProperties: false
    properties:
      colour_difference: {default: 13.0, description: 'of its appearance kernel, in 8-bit levels', exclusiveMinimum: 0, title: Colour
          Difference, type: number}
      colour_reach: {default: 1.5, description: 'of its appearance kernel, in superpixel widths', exclusiveMinimum: 0, title: Colour
          Reach, type: number}
      colour_weight: {default: 1.0, description: of its appearance kernel, minimum: 0, title: Colour Weight, type: number}
      iterations: {default: 3, description: of the CRF; 0 keeps the superpixels' edges, minimum: 0, title: Iterations, type: integer}
      smooth_weight: {default: 1.0, description: of its smoothness kernel, minimum: 0, title: Smooth Weight, type: number}
    title: Edges
    type: object
  Evaluation:
    additionalProperties: false
    properties:
      fpr: {default: 0.03, description: the false positive rate at which score maps are compared, exclusiveMaximum: 1, exclusiveMinimum: 0,
        title: Fpr, type: number}
    title: Evaluation
    type: object
  Features:
    additionalProperties: false
    properties:
      candidates: {default: 3, description: pixels kept for each level and bag, minimum: 1, title: Candidates, type: integer}
      level:
        anyOf:
        - {maximum: 5, minimum: 1, type: integer}
        - {const: decoder, type: string}
        default: decoder
        description: the encoder level whose features MIL-CAM uses, or `decoder`
        title: Level
      score_levels: {default: 128, description: levels of the classifier's score that are sampled beside the 256 green levels,
        maximum: 256, minimum: 0, title: Score Levels, type: integer}
      untaught: {default: true, description: 'add colour and the encoder as pretrained, which drawn roots never shaped', title: Untaught,
        type: boolean}
    title: Features
    type: object
  Flow:
    additionalProperties: false
    properties:
      entrance_radius: {default: 1.5, description: 'how far from a point a path may start, as a share of the longer side',
        maximum: 1.5, minimum: 0, title: Entrance Radius, type: number}
      least_chance: {default: 0.5, description: a path takes only superpixels this likely, exclusiveMaximum: 1, exclusiveMinimum: 0,
        title: Least Chance, type: number}
      run_on: {default: 0.6, description: multiplies the chances in frames well past the first or last point; 1 leaves them,
        exclusiveMinimum: 0, maximum: 1, title: Run On, type: number}
      transition_radius: {default: 0.05, description: 'how far it may move between frames, likewise', maximum: 1.5, minimum: 0,
        title: Transition Radius, type: number}
      whole_pieces: {default: true, description: 'paths start only on the piece under a point, and keep the pieces they cover
          whole', title: Whole Pieces, type: boolean}
    title: Flow
    type: object
  FrameSize:
    additionalProperties: false
    properties:
      most_pixels: {default: 160000, description: larger frames are shrunk to this for tracking; masks keep the full size,
        minimum: 1024, title: Most Pixels, type: integer}
    title: FrameSize
    type: object
  JsonValue: {}
  Losses:
    additionalProperties: false
    properties:
      averaged: {default: 0.03, description: 'weight of the bag label, through the average-pooled head', minimum: 0, title: Averaged,
        type: number}
      drawn: {default: 1.0, description: weight of the drawn roots, minimum: 0, title: Drawn, type: number}
      pooled: {default: 0.03, description: 'weight of the bag label, through the highest pixel scores', minimum: 0, title: Pooled,
        type: number}
    title: Losses
    type: object
  Milcam:
    additionalProperties: false
    properties:
      batch_size: {default: 256, description: pixels a step, minimum: 1, title: Batch Size, type: integer}
      epochs: {default: 3, description: of its SGD; 0 leaves the classifier's scores as they are, minimum: 0, title: Epochs,
        type: integer}
      learning_rate: {default: 0.01, description: of its SGD, exclusiveMinimum: 0, title: Learning Rate, type: number}
      least_threshold: {default: 0.12, description: 'the least probability of a root instance; from bag labels, a floor under
          Otsu''s threshold', exclusiveMaximum: 1, minimum: 0, title: Least Threshold, type: number}
      momentum: {default: 0.9, description: of its SGD, exclusiveMaximum: 1, minimum: 0, title: Momentum, type: number}
      root_weight: {default: 1.0, description: the weight of root instances, exclusiveMinimum: 0, title: Root Weight, type: number}
      standardize: {default: true, description: bring features to one scale while fitting, title: Standardize, type: boolean}
      start:
        default: classifier
        description: correct the classifier's scores, or start afresh from the bag labels
        enum: [classifier, bag_labels]
        title: Start
        type: string
    title: Milcam
    type: object
  ObjectModel:
    additionalProperties: false
    properties:
      calibrate: {default: true, description: scale the votes so that a typical positive has 1, title: Calibrate, type: boolean}
      colour_and_place: {default: true, description: 'give the trees each superpixel''s colour, position and frame too', title: Colour
          And Place, type: boolean}
      feature_share:
        anyOf:
        - {exclusiveMinimum: 0, maximum: 1, type: number}
        - {const: sqrt, type: string}
        default: 0.3
        description: the share of features that a split tries
        title: Feature Share
      kept_contrast: {default: 0.75, description: the share of the positives' contrast that the chosen strength must keep,
        maximum: 1, minimum: 0, title: Kept Contrast, type: number}
      most_positives:
        anyOf:
        - {minimum: 1, type: integer}
        - {type: 'null'}
        default: 100
        description: a limit on those; `null` is none
        title: Most Positives
      positive_share: {default: 0.7, description: the share of the positives that a tree sees, exclusiveMinimum: 0, maximum: 1,
        title: Positive Share, type: number}
      smoothing:
        default: [0.3, 1.0, 3.0, 10.0, 30.0]
        description: strengths to try
        items: {exclusiveMinimum: 0, type: number}
        title: Smoothing
        type: array
      splits:
        default: random
        description: how a tree splits
        enum: [best, random]
        title: Splits
        type: string
      thin_width: {default: 5.0, description: a long object under this many patches wide gets a linear score; 0 is never,
        minimum: 0, title: Thin Width, type: number}
      trees: {default: 100, description: how many are bagged, minimum: 1, title: Trees, type: integer}
      unlabelled_ratio: {default: 30.0, description: unlabelled superpixels for each positive, minimum: 1, title: Unlabelled
          Ratio, type: number}
    title: ObjectModel
    type: object
  Predict:
    additionalProperties: false
    properties:
      diameter_classes_mm:
        default: [0.25, 0.5, 1.0, 2.0]
        description: the same in millimetres
        items: {exclusiveMinimum: 0, type: number}
        title: Diameter Classes Mm
        type: array
      diameter_classes_px:
        default: [4.0, 8.0, 16.0]
        description: the classes' upper edges, in pixels
        items: {exclusiveMinimum: 0, type: number}
        title: Diameter Classes Px
        type: array
      exports:
        default: []
        description: other tools' formats to write
        items:
          enum: [rhizovision, rootpainter, rsml]
          type: string
        title: Exports
        type: array
      mm_per_px:
        anyOf:
        - {exclusiveMinimum: 0, type: number}
        - {type: 'null'}
        default: null
        description: a pixel's width, for images whose row gives none
        title: Mm Per Px
      mm_per_px_y:
        anyOf:
        - {exclusiveMinimum: 0, type: number}
        - {type: 'null'}
        default: null
        description: a pixel's height, if that differs
        title: Mm Per Px Y
      review_images:
        anyOf:
        - {minimum: 1, type: integer}
        - {type: 'null'}
        default: null
        description: the length of the review list; `null` is a tenth of the images, or 10
        title: Review Images
      surface_window:
        anyOf:
        - {type: integer}
        - {type: 'null'}
        default: null
        description: the window that starts at the surface; `null` is 0 in an experiment that has a window 0, or else 1
        title: Surface Window
      tube_angle: {default: 0.0, description: 'degrees from the vertical, not from the ground: 0 is an upright tube', maximum: 90,
        minimum: 0, title: Tube Angle, type: number}
      window_pitch_mm:
        anyOf:
        - {exclusiveMinimum: 0, type: number}
        - {type: 'null'}
        default: null
        description: the distance between windows along the tube, for depth
        title: Window Pitch Mm
    title: Predict
    type: object
  PseudoLabels:
    additionalProperties: false
    properties:
      doubt: {default: true, description: 'take widths from the image, and leave what nearly passed untaught; for `unet.lesson:
          crops`', title: Doubt, type: boolean}
      least_evidence: {default: 20.0, description: 'drop a piece whose log-odds add up to less, counted in squares one root
          width across', minimum: 0, title: Least Evidence, type: number}
      least_threshold: {default: 0.3, description: 'a floor under Otsu''s threshold, for whole maps', exclusiveMaximum: 1,
        minimum: 0, title: Least Threshold, type: number}
    title: PseudoLabels
    type: object
  Refitting:
    additionalProperties: false
    properties:
      least_growth: {default: 0.03, description: or once a round adds no more than this share of area, minimum: 0, title: Least
          Growth, type: number}
      most: {default: 3, description: refitting stops after this many rounds, minimum: 1, title: Most, type: integer}
      sure_parts: {default: true, description: 'refit on sure object against sure background, not on paths against all else',
        title: Sure Parts, type: boolean}
    title: Refitting
    type: object
  Similarity:
    additionalProperties: false
    properties:
      dimensions: {default: 7, description: of LFDA, minimum: 1, title: Dimensions, type: integer}
      neighbours: {default: 5, description: of LFDA, minimum: 1, title: Neighbours, type: integer}
      sure_chance: {default: 0.9, description: LFDA learns from superpixels this likely, exclusiveMaximum: 1, exclusiveMinimum: 0,
        title: Sure Chance, type: number}
      typical: {default: 0.7, description: the similarity of two typical parts of the object, exclusiveMaximum: 1, exclusiveMinimum: 0,
        title: Typical, type: number}
    title: Similarity
    type: object
  Slic:
    additionalProperties: false
    properties:
      compactness: {default: 10.0, description: of SLIC, exclusiveMinimum: 0, title: Compactness, type: number}
      count: {default: 1000, description: superpixels a frame; raise it for a tiny object, minimum: 4, title: Count, type: integer}
    title: Slic
    type: object
  Student:
    additionalProperties: false
    description: The slim network that imitates the U-Net, and is shipped in its place.
    properties:
      batch_size: {default: 8, description: crops a step, minimum: 1, title: Batch Size, type: integer}
      crop: {default: 128, description: the side of a training crop, minimum: 32, multipleOf: 16, title: Crop, type: integer}
      learning_rate: {default: 0.02, description: at its peak, exclusiveMinimum: 0, title: Learning Rate, type: number}
      steps: {default: 2000, description: 'of its training; with 0, or `whole_tiles`, the U-Net itself is shipped', minimum: 0,
        title: Steps, type: integer}
      width: {default: 32, description: channels at its finest level, minimum: 1, title: Width, type: integer}
    title: Student
    type: object
  Summary:
    additionalProperties: false
    properties:
      by:
        default: []
        description: 'the columns to group by: any of the sheet''s, and `depth_class`, `campaign` and `season`'
        items: {type: string}
        title: By
        type: array
      depth_classes_cm:
        default: []
        description: the classes' lower limits; with none, up to 10 of equal thickness
        items: {exclusiveMinimum: 0, type: number}
        title: Depth Classes Cm
        type: array
    title: Summary
    type: object
  Tiling:
    additionalProperties: false
    properties:
      classifier_counts:
        default: tiles
        description: with `bags`, a root image of several tiles counts once toward `classifier_tiles`
        enum: [tiles, bags]
        title: Classifier Counts
        type: string
      classifier_tiles: {default: 200, description: tiles of each label for the classifier; bounds its time and memory, minimum: 1,
        title: Classifier Tiles, type: integer}
      dark_share:
        anyOf:
        - {maximum: 1, minimum: 0, type: number}
        - {const: auto, type: string}
        default: auto
        description: the share of drawn roots that are darker than the soil
        title: Dark Share
      root_width:
        anyOf:
        - {minimum: 1, type: number}
        - {const: auto, type: string}
        default: auto
        description: the usual root width, in the images' pixels
        title: Root Width
      scale:
        anyOf:
        - {maximum: 2, minimum: 0.05, type: number}
        - {const: auto, type: string}
        default: auto
        description: the size at which images are read; `auto` shrinks those with wide roots
        title: Scale
      tile_height: {default: 384, description: 'of the largest tile, at working scale', minimum: 32, title: Tile Height, type: integer}
      tile_width: {default: 384, description: 'of the largest tile, at working scale', minimum: 32, title: Tile Width, type: integer}
      unet_tiles: {default: 400, description: tiles of each label for the U-Net; bounds its time and memory, minimum: 1, title: Unet
          Tiles, type: integer}
    title: Tiling
    type: object
  Tracking:
    additionalProperties: false
    properties:
      edges:
        $ref: '#/$defs/Edges'
        default: {colour_difference: 13.0, colour_reach: 1.5, colour_weight: 1.0, iterations: 3, smooth_weight: 1.0}
      features:
        $ref: '#/$defs/Descriptors'
        default: {dimensions: 24, encoder: vit_small_patch14_reg4_dinov2.lvd142m, epochs: 2, learning_rate: 0.0001, patches: 400,
          pixels: 5000, point_spread: 0.3, weights: pretrained, width: 32}
      frames:
        $ref: '#/$defs/FrameSize'
        default: {most_pixels: 160000}
      graph:
        $ref: '#/$defs/Flow'
        default: {entrance_radius: 1.5, least_chance: 0.5, run_on: 0.6, transition_radius: 0.05, whole_pieces: true}
      object_model:
        $ref: '#/$defs/ObjectModel'
        default:
          calibrate: true
          colour_and_place: true
          feature_share: 0.3
          kept_contrast: 0.75
          most_positives: 100
          positive_share: 0.7
          smoothing: [0.3, 1.0, 3.0, 10.0, 30.0]
          splits: random
          thin_width: 5.0
          trees: 100
          unlabelled_ratio: 30.0
      rounds:
        $ref: '#/$defs/Refitting'
        default: {least_growth: 0.03, most: 3, sure_parts: true}
      similarity:
        $ref: '#/$defs/Similarity'
        default: {dimensions: 7, neighbours: 5, sure_chance: 0.9, typical: 0.7}
      superpixels:
        $ref: '#/$defs/Slic'
        default: {compactness: 10.0, count: 1000}
    title: Tracking
    type: object
  Turnover:
    additionalProperties: false
    properties:
      longest_gap: {default: 2, description: 'at how many visits in a row a root may be missed, and still be the same root',
        minimum: 0, title: Longest Gap, type: integer}
    title: Turnover
    type: object
  Unet:
    additionalProperties: false
    properties:
      aged_share: {default: 0.5, description: the share of real crops whose roots are faded and browned, maximum: 1, minimum: 0,
        title: Aged Share, type: number}
      alarms_per_tile: {default: 30, description: as for the classifier, minimum: 1, title: Alarms Per Tile, type: integer}
      averaging: {default: 0.98, description: as for the classifier, exclusiveMaximum: 1, minimum: 0, title: Averaging, type: number}
      batch_size: {default: 6, description: real crops or tiles a step, minimum: 1, title: Batch Size, type: integer}
      brown_share: {default: 0.2, description: the share of drawn roots that differ from the soil in colour only, maximum: 1,
        minimum: 0, title: Brown Share, type: number}
      crop: {default: 96, description: the side of a training crop; `lesson` chooses between crops and whole tiles, minimum: 32,
        title: Crop, type: integer}
      degrade: {default: true, description: 'drain colour from, blur, re-expose and add noise to some crops', title: Degrade,
        type: boolean}
      dice_weight: {default: 1.0, description: the weight of the Dice loss, minimum: 0, title: Dice Weight, type: number}
      doubted_share: {default: 0.05, description: as for the classifier, exclusiveMaximum: 1, minimum: 0, title: Doubted Share,
        type: number}
      drawn_crops: {default: 5, description: 'crops with drawn roots a step; 0 also stops ageing, zooming and blending real
          crops', minimum: 0, title: Drawn Crops, type: integer}
      false_cost: {default: 3.0, description: 'for `auto`: the length that root bags must gain for each pixel found in soil
          bags', exclusiveMinimum: 0, title: False Cost, type: number}
      flips: {default: true, description: turn and mirror whole bags and tiles at random; crops always are, title: Flips,
        type: boolean}
      learning_rate: {default: 0.002, description: at its peak, exclusiveMinimum: 0, title: Learning Rate, type: number}
      least_evidence: {default: 0.0, description: 'as for the pseudo-labels, when it relabels', minimum: 0, title: Least Evidence,
        type: number}
      lesson:
        default: crops
        description: real and drawn `crops`, or the paper's `whole_tiles`
        enum: [crops, whole_tiles]
        title: Lesson
        type: string
      mask_length: {default: 1800, description: 'steps or epochs under `supervision: masks`', minimum: 1, title: Mask Length,
        type: integer}
      momentum: {default: 0.9, description: 'of SGD, or Adam''s first beta', exclusiveMaximum: 1, minimum: 0, title: Momentum,
        type: number}
      optimizer:
        default: adamw
        description: how the weights follow the gradient
        enum: [muon, adamw, adam, sgd]
        title: Optimizer
        type: string
      relearning_steps: {default: 300, description: steps in which it then learns your corrections; 0 leaves them untaught,
        minimum: 0, title: Relearning Steps, type: integer}
      root_weight: {default: 1.0, description: the weight of root pixels in the loss, exclusiveMinimum: 0, title: Root Weight,
        type: number}
      rounds:
        default: [200, 300, 450]
        description: each round's length; it relabels its tiles between rounds
        items: {minimum: 1, type: integer}
        minItems: 1
        title: Rounds
        type: array
      schedule:
        default: one_cycle
        description: of the learning rate
        enum: [one_cycle, constant]
        title: Schedule
        type: string
      season_tiles: {default: 300, description: 'tiles of the unlabelled, `val` and `test` images that it also labels itself',
        minimum: 0, title: Season Tiles, type: integer}
      settling: {default: 0.0, description: 'the last share of the steps, in which batch norm uses its stored means', maximum: 1,
        minimum: 0, title: Settling, type: number}
      soil_crops: {default: 2, description: 'plain soil crops a step, beside drawn ones', minimum: 0, title: Soil Crops, type: integer}
      start:
        default: classifier
        description: carry on from the classifier, if it has a decoder
        enum: [classifier, fresh]
        title: Start
        type: string
      student:
        $ref: '#/$defs/Student'
        default: {batch_size: 8, crop: 128, learning_rate: 0.02, steps: 2000, width: 32}
      threshold:
        anyOf:
        - {exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}
        - {const: auto, type: string}
        default: auto
        description: what counts as root when it relabels; `auto` is fitted to the bags
        title: Threshold
      unit:
        default: steps
        description: of `rounds`
        enum: [steps, epochs]
        title: Unit
        type: string
    title: Unet
    type: object
additionalProperties: false
properties:
  audit:
    $ref: '#/$defs/Audit'
    default: {folder: audit, size: 0}
  bags:
    $ref: '#/$defs/Bags'
    default: {per_level: 1}
  check_share: {default: 0.1, description: the share of `train` labels held out as a check, maximum: 0.4, minimum: 0, title: Check
      Share, type: number}
  checkpoint_seconds: {default: 60.0, description: how often training saves its state, minimum: 0, title: Checkpoint Seconds,
    type: number}
  classifier:
    $ref: '#/$defs/Classifier'
    default:
      alarms_per_tile: 1
      averaging: 0.0
      bag_pairs: 1
      batch_size: 8
      crop: 96
      doubted_share: 0.15
      encoder: resnet18.a1_in1k
      flips: true
      learning_rate: 0.002
      lesson: crops
      levels: 3
      loss: {averaged: 0.03, drawn: 1.0, pooled: 0.03}
      momentum: 0.9
      optimizer: adamw
      rounds: [200, 200, 200]
      schedule: one_cycle
      settling: 0.0
      trusted_share: 0.5
      unit: steps
      weights: pretrained
      width: 16
  compare:
    $ref: '#/$defs/Compare'
    default:
      attention: [cam, grad_cam, grad_cam_pp, smoothgrad, smooth_grad_cam_pp, score_cam]
      attention_level: 2
      baselines: [mi_ace, mi_svm, mi_forests]
      classifier_steps: 800
      learning_rate: 0.0003
      noise: 0.02
      noisy_copies: 4
      seeds: 3
      superpixel_size: 10
  corrections: {default: corrections, description: 'the folder of your corrections, in RootPainter''s format', format: path,
    title: Corrections, type: string}
  crf:
    $ref: '#/$defs/Crf'
    default: {band: 3, calibrate: false, certainty: null, colour_difference: 13.0, colour_distance: 10.0, colour_weight: 1.5,
      false_cost: 2.5, follow_crests: true, iterations: 0, least_evidence: 0.0, least_sureness: auto, smooth_distance: 3.0,
      smooth_weight: 0.75, threshold: auto}
  device:
    default: auto
    description: where networks run; changing it retrains nothing
    enum: [auto, cuda, cpu]
    title: Device
    type: string
  evaluation:
    $ref: '#/$defs/Evaluation'
    default: {fpr: 0.03}
  exclusions:
    anyOf:
    - {format: path, type: string}
    - {type: 'null'}
    default: null
    description: a sheet of masks for tape and margins, by tube
    title: Exclusions
  features:
    $ref: '#/$defs/Features'
    default: {candidates: 3, level: decoder, score_levels: 128, untaught: true}
  images:
    anyOf:
    - {format: path, type: string}
    - {type: 'null'}
    default: null
    description: 'what `predict` measures: a folder, a sheet or one image; `null` is `samples`'
    title: Images
  masks:
    anyOf:
    - {format: path, type: string}
    - {type: 'null'}
    default: null
    description: a folder of your own masks, by stem, that `turnover` takes in place of a model
    title: Masks
  milcam:
    $ref: '#/$defs/Milcam'
    default: {batch_size: 256, epochs: 3, learning_rate: 0.01, least_threshold: 0.12, momentum: 0.9, root_weight: 1.0, standardize: true,
      start: classifier}
  mixed_precision: {default: true, description: '16-bit arithmetic on a GPU, and on a CPU that has bfloat16 instructions',
    title: Mixed Precision, type: boolean}
  model: {default: results/model, description: the model folder that `predict` applies, format: path, title: Model, type: string}
  older_gpu: {default: false, description: 'cluster jobs take the PyTorch build for a V100, a P100 or a CUDA 12 driver', title: Older
      Gpu, type: boolean}
  predict:
    $ref: '#/$defs/Predict'
    default:
      diameter_classes_mm: [0.25, 0.5, 1.0, 2.0]
      diameter_classes_px: [4.0, 8.0, 16.0]
      exports: []
      mm_per_px: null
      mm_per_px_y: null
      review_images: null
      surface_window: null
      tube_angle: 0.0
      window_pitch_mm: null
  pseudo_labels:
    $ref: '#/$defs/PseudoLabels'
    default: {doubt: true, least_evidence: 20.0, least_threshold: 0.3}
  samples:
    anyOf:
    - {format: path, type: string}
    - {type: 'null'}
    default: null
    description: the sheet of images and their labels
    title: Samples
  seed: {default: 0, description: 'the same seed gives the same masks on one kind of CPU, at one number of threads', minimum: 0,
    title: Seed, type: integer}
  sequences:
    anyOf:
    - {format: path, type: string}
    - {type: 'null'}
    default: null
    description: the sheet of videos and volumes for `track`
    title: Sequences
  share_cores: {default: true, description: train on fewer threads while other programs hold the cores; `false` repeats a
      run exactly on any load, title: Share Cores, type: boolean}
  summary:
    $ref: '#/$defs/Summary'
    default:
      by: []
      depth_classes_cm: []
  supervision:
    default: labels
    description: '`masks` trains the U-Net on the `train` images'' traced masks'
    enum: [labels, masks]
    title: Supervision
    type: string
  sweep:
    additionalProperties: {$ref: '#/$defs/JsonValue'}
    default: {}
    description: lists of values to try, under the keys of any stage, or `seed`
    title: Sweep
    type: object
  tile_labels:
    anyOf:
    - {format: path, type: string}
    - {type: 'null'}
    default: null
    description: a sheet of labels for parts of images
    title: Tile Labels
  tiling:
    $ref: '#/$defs/Tiling'
    default: {classifier_counts: tiles, classifier_tiles: 200, dark_share: auto, root_width: auto, scale: auto, tile_height: 384,
      tile_width: 384, unet_tiles: 400}
  traced_lengths:
    anyOf:
    - {format: path, type: string}
    - {type: 'null'}
    default: null
    description: a sheet of hand-traced lengths to compare with
    title: Traced Lengths
  tracking:
    $ref: '#/$defs/Tracking'
    default:
      edges: {colour_difference: 13.0, colour_reach: 1.5, colour_weight: 1.0, iterations: 3, smooth_weight: 1.0}
      features: {dimensions: 24, encoder: vit_small_patch14_reg4_dinov2.lvd142m, epochs: 2, learning_rate: 0.0001, patches: 400,
        pixels: 5000, point_spread: 0.3, weights: pretrained, width: 32}
      frames: {most_pixels: 160000}
      graph: {entrance_radius: 1.5, least_chance: 0.5, run_on: 0.6, transition_radius: 0.05, whole_pieces: true}
      object_model:
        calibrate: true
        colour_and_place: true
        feature_share: 0.3
        kept_contrast: 0.75
        most_positives: 100
        positive_share: 0.7
        smoothing: [0.3, 1.0, 3.0, 10.0, 30.0]
        splits: random
        thin_width: 5.0
        trees: 100
        unlabelled_ratio: 30.0
      rounds: {least_growth: 0.03, most: 3, sure_parts: true}
      similarity: {dimensions: 7, neighbours: 5, sure_chance: 0.9, typical: 0.7}
      superpixels: {compactness: 10.0, count: 1000}
  turnover:
    $ref: '#/$defs/Turnover'
    default: {longest_gap: 2}
  unet:
    $ref: '#/$defs/Unet'
    default:
      aged_share: 0.5
      alarms_per_tile: 30
      averaging: 0.98
      batch_size: 6
      brown_share: 0.2
      crop: 96
      degrade: true
      dice_weight: 1.0
      doubted_share: 0.05
      drawn_crops: 5
      false_cost: 3.0
      flips: true
      learning_rate: 0.002
      least_evidence: 0.0
      lesson: crops
      mask_length: 1800
      momentum: 0.9
      optimizer: adamw
      relearning_steps: 300
      root_weight: 1.0
      rounds: [200, 300, 450]
      schedule: one_cycle
      season_tiles: 300
      settling: 0.0
      soil_crops: 2
      start: classifier
      student: {batch_size: 8, crop: 128, learning_rate: 0.02, steps: 2000, width: 32}
      threshold: auto
      unit: steps
title: Settings
type: object
