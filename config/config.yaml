# The default recipe. Written from src/milcam/settings by `python -m milcam.settings.reference`.
samples: null  # the sheet of images and their labels
tile_labels: null  # a sheet of labels for parts of images
exclusions: null  # a sheet of masks for tape and margins, by tube
corrections: corrections  # the folder of your corrections, in RootPainter's format
model: results/model  # the model folder that `predict` applies
images: null  # what `predict` measures: a folder, a sheet or one image; `null` is `samples`
masks: null  # a folder of your own masks, by stem, that `turnover` takes in place of a model
traced_lengths: null  # a sheet of hand-traced lengths to compare with
sequences: null  # the sheet of videos and volumes for `track`
seed: 0  # the same seed gives the same masks on one kind of CPU, at one number of threads
device: auto  # where networks run; changing it retrains nothing
older_gpu: false  # cluster jobs take the PyTorch build for a V100, a P100 or a CUDA 12 driver
mixed_precision: true  # 16-bit arithmetic on a GPU, and on a CPU that has bfloat16 instructions
supervision: labels  # `masks` trains the U-Net on the `train` images' traced masks
check_share: 0.1  # the share of `train` labels held out as a check
share_cores: true  # train on fewer threads while other programs hold the cores; `false` repeats a run exactly on any load
checkpoint_seconds: 60.0  # how often training saves its state
sweep: {}  # lists of values to try, under the keys of any stage, or `seed`

tiling:
  scale: auto  # the size at which images are read; `auto` shrinks those with wide roots
  root_width: auto  # the usual root width, in the images' pixels
  dark_share: auto  # the share of drawn roots that are darker than the soil
  tile_height: 384  # of the largest tile, at working scale
  tile_width: 384  # of the largest tile, at working scale
  classifier_tiles: 200  # tiles of each label for the classifier; bounds its time and memory
  classifier_counts: tiles  # with `bags`, a root image of several tiles counts once toward `classifier_tiles`
  unet_tiles: 400  # tiles of each label for the U-Net; bounds its time and memory

classifier:
  encoder: resnet18.a1_in1k  # a convolutional timm model, or `paper`
  levels: 3  # encoder levels used
  width: 16  # channels at the decoder's finest level
  rounds: [200, 200, 200]  # each round's length; false alarms are looked for between rounds
  unit: steps  # of `rounds`
  optimizer: adamw  # how the weights follow the gradient
  learning_rate: 0.002  # at its peak
  momentum: 0.9  # of SGD, or Adam's first beta
  schedule: one_cycle  # of the learning rate
  averaging: 0.0  # inertia of the averaged weights that teach and are kept; 0 takes the latest
  settling: 0.0  # the last share of the steps, in which batch norm uses its stored means
  crop: 96  # the side of a training crop; `lesson` chooses between crops and whole tiles
  batch_size: 8  # crops, tiles or bags a step
  flips: true  # turn and mirror whole bags and tiles at random; crops always are
  doubted_share: 0.15  # the share of soil tiles, those with the surest alarms, that sit a round out as perhaps mislabelled
  alarms_per_tile: 1  # the false alarms of a soil tile that are shown again
  lesson: crops  # `crops` with drawn roots, or the paper's `whole_bags`, with bag labels alone and no decoder
  weights: pretrained  # `pretrained` (fetched once), a file of timm weights, or `none`
  bag_pairs: 1  # root and soil crops a batch that carry only their bag's label
  trusted_share: 0.5  # the share of root bags, the most root-like first, whose label is taught
  loss:
    drawn: 1.0  # weight of the drawn roots
    pooled: 0.03  # weight of the bag label, through the highest pixel scores
    averaged: 0.03  # weight of the bag label, through the average-pooled head

features:
  level: decoder  # the encoder level whose features MIL-CAM uses, or `decoder`
  untaught: true  # add colour and the encoder as pretrained, which drawn roots never shaped
  candidates: 3  # pixels kept for each level and bag
  score_levels: 128  # levels of the classifier's score that are sampled beside the 256 green levels

bags:
  per_level: 1  # pixels drawn for each level and bag

milcam:
  start: classifier  # correct the classifier's scores, or start afresh from the bag labels
  standardize: true  # bring features to one scale while fitting
  epochs: 3  # of its SGD; 0 leaves the classifier's scores as they are
  batch_size: 256  # pixels a step
  learning_rate: 0.01  # of its SGD
  momentum: 0.9  # of its SGD
  root_weight: 1.0  # the weight of root instances
  least_threshold: 0.12  # the least probability of a root instance; from bag labels, a floor under Otsu's threshold

pseudo_labels:
  least_threshold: 0.3  # a floor under Otsu's threshold, for whole maps
  least_evidence: 20.0  # drop a piece whose log-odds add up to less, counted in squares one root width across
  doubt: true  # take widths from the image, and leave what nearly passed untaught; for `unet.lesson: crops`

unet:
  rounds: [200, 300, 450]  # each round's length; it relabels its tiles between rounds
  unit: steps  # of `rounds`
  optimizer: adamw  # how the weights follow the gradient
  learning_rate: 0.002  # at its peak
  momentum: 0.9  # of SGD, or Adam's first beta
  schedule: one_cycle  # of the learning rate
  averaging: 0.98  # as for the classifier
  settling: 0.0  # the last share of the steps, in which batch norm uses its stored means
  crop: 96  # the side of a training crop; `lesson` chooses between crops and whole tiles
  batch_size: 6  # real crops or tiles a step
  flips: true  # turn and mirror whole bags and tiles at random; crops always are
  doubted_share: 0.05  # as for the classifier
  alarms_per_tile: 30  # as for the classifier
  lesson: crops  # real and drawn `crops`, or the paper's `whole_tiles`
  start: classifier  # carry on from the classifier, if it has a decoder
  season_tiles: 300  # tiles of the unlabelled, `val` and `test` images that it also labels itself
  aged_share: 0.5  # the share of real crops whose roots are faded and browned
  drawn_crops: 5  # crops with drawn roots a step; 0 also stops ageing, zooming and blending real crops
  soil_crops: 2  # plain soil crops a step, beside drawn ones
  brown_share: 0.2  # the share of drawn roots that differ from the soil in colour only
  degrade: true  # drain colour from, blur, re-expose and add noise to some crops
  root_weight: 1.0  # the weight of root pixels in the loss
  dice_weight: 1.0  # the weight of the Dice loss
  threshold: auto  # what counts as root when it relabels; `auto` is fitted to the bags
  false_cost: 3.0  # for `auto`: the length that root bags must gain for each pixel found in soil bags
  least_evidence: 0.0  # as for the pseudo-labels, when it relabels
  relearning_steps: 300  # steps in which it then learns your corrections; 0 leaves them untaught
  mask_length: 1800  # steps or epochs under `supervision: masks`
  student:
    steps: 2000  # of its training; with 0, or `whole_tiles`, the U-Net itself is shipped
    width: 32  # channels at its finest level
    learning_rate: 0.02  # at its peak
    crop: 128  # the side of a training crop
    batch_size: 8  # crops a step

crf:
  iterations: 0  # mean-field steps of the dense CRF, which moves edges and erases the thinnest roots
  threshold: auto  # the U-Net's probability at which root and soil are even; `auto` is fitted to the bags
  false_cost: 2.5  # as for the U-Net; less finds more roots, and more false ones
  follow_crests: true  # find faint roots at `threshold`, but end clear ones where their scores fall; not under `supervision: masks`
  calibrate: false  # choose `threshold` by the `val` masks, on which the result then depends
  certainty: null  # give every pixel this certainty in place of the U-Net's own, as the paper does
  smooth_distance: 3.0  # of the smoothness kernel, in the image's pixels
  smooth_weight: 0.75  # of the smoothness kernel
  colour_distance: 10.0  # of the appearance kernel, in pixels
  colour_difference: 13.0  # of the appearance kernel, in 8-bit levels
  colour_weight: 1.5  # of the appearance kernel
  band: 3  # refine only this many pixels around possible roots; `null` is all
  least_evidence: 0.0  # as for the pseudo-labels; `supervision: masks` applies none
  least_sureness: auto  # with `follow_crests`, drop a piece whose mean log-odds pass `threshold` by less; `auto` goes with it

evaluation:
  fpr: 0.03  # the false positive rate at which score maps are compared

compare:
  attention_level: 2  # the encoder level that the gradient methods and Score-CAM look at
  noisy_copies: 4  # of the two smoothed methods
  noise: 0.02  # its deviation, as a share of the brightness range
  seeds: 3  # how many runs, counted up from `seed`
  attention: [cam, grad_cam, grad_cam_pp, smoothgrad, smooth_grad_cam_pp, score_cam]  # the methods of Table 1; `score_cam` costs more than all the others together
  classifier_steps: 800  # bags shown to Table 1's own classifier, which is trained unless `classifier.lesson` is `whole_bags`
  learning_rate: 0.0003  # of that classifier
  baselines: [mi_ace, mi_svm, mi_forests]  # the MIL baselines of Table 2
  superpixel_size: 10  # the baselines' superpixels, in pixels at working scale

predict:
  mm_per_px: null  # a pixel's width, for images whose row gives none
  mm_per_px_y: null  # a pixel's height, if that differs
  diameter_classes_px: [4.0, 8.0, 16.0]  # the classes' upper edges, in pixels
  diameter_classes_mm: [0.25, 0.5, 1.0, 2.0]  # the same in millimetres
  window_pitch_mm: null  # the distance between windows along the tube, for depth
  tube_angle: 0.0  # degrees from the vertical, not from the ground: 0 is an upright tube
  surface_window: null  # the window that starts at the surface; `null` is 0 in an experiment that has a window 0, or else 1
  exports: []  # other tools' formats to write
  review_images: null  # the length of the review list; `null` is a tenth of the images, or 10

audit:
  size: 0  # how many images `predict` draws, by `seed`; raising it keeps those drawn. `milcam audit` starts with 60
  folder: audit  # where the sample and your answers are kept

summary:
  by: []  # the columns to group by: any of the sheet's, and `depth_class`, `campaign` and `season`
  depth_classes_cm: []  # the classes' lower limits; with none, up to 10 of equal thickness

turnover:
  longest_gap: 2  # at how many visits in a row a root may be missed, and still be the same root

tracking:
  frames:
    most_pixels: 160000  # larger frames are shrunk to this for tracking; masks keep the full size
  superpixels:
    count: 1000  # superpixels a frame; raise it for a tiny object
    compactness: 10.0  # of SLIC
  features:
    encoder: vit_small_patch14_reg4_dinov2.lvd142m  # a timm vision transformer, or the paper's `auto_encoder`
    weights: pretrained  # as for `classifier`
    patches: 400  # the transformer's patches a frame, which set most of the time; under 24 frames get more
    dimensions: 24  # principal components kept; `null` keeps all channels
    width: 32  # the auto-encoder's channels at its finest level; its bottleneck has 16 times as many
    pixels: 5000  # the auto-encoder sees frames resized to about this; `null` is their own size
    epochs: 2  # of the auto-encoder
    learning_rate: 0.0001  # of the auto-encoder
    point_spread: 0.3  # the Gaussian that weights its loss, as a share of the width
  object_model:
    trees: 100  # how many are bagged
    positive_share: 0.7  # the share of the positives that a tree sees
    most_positives: 100  # a limit on those; `null` is none
    unlabelled_ratio: 30.0  # unlabelled superpixels for each positive
    splits: random  # how a tree splits
    feature_share: 0.3  # the share of features that a split tries
    colour_and_place: true  # give the trees each superpixel's colour, position and frame too
    smoothing: [0.3, 1.0, 3.0, 10.0, 30.0]  # strengths to try
    kept_contrast: 0.75  # the share of the positives' contrast that the chosen strength must keep
    calibrate: true  # scale the votes so that a typical positive has 1
    thin_width: 5.0  # a long object under this many patches wide gets a linear score; 0 is never
  similarity:
    sure_chance: 0.9  # LFDA learns from superpixels this likely
    neighbours: 5  # of LFDA
    dimensions: 7  # of LFDA
    typical: 0.7  # the similarity of two typical parts of the object
  graph:
    least_chance: 0.5  # a path takes only superpixels this likely
    entrance_radius: 1.5  # how far from a point a path may start, as a share of the longer side
    transition_radius: 0.05  # how far it may move between frames, likewise
    whole_pieces: true  # paths start only on the piece under a point, and keep the pieces they cover whole
    run_on: 0.6  # multiplies the chances in frames well past the first or last point; 1 leaves them
  rounds:
    most: 3  # refitting stops after this many rounds
    least_growth: 0.03  # or once a round adds no more than this share of area
    sure_parts: true  # refit on sure object against sure background, not on paths against all else
  edges:
    iterations: 3  # of the CRF; 0 keeps the superpixels' edges
    smooth_weight: 1.0  # of its smoothness kernel
    colour_weight: 1.0  # of its appearance kernel
    colour_reach: 1.5  # of its appearance kernel, in superpixel widths
    colour_difference: 13.0  # of its appearance kernel, in 8-bit levels
