# This study's settings. Every other key keeps its default; config/README.md in milcam lists them all.
samples: samples.tsv
tile_labels: tile_labels.tsv

# What `milcam run predict` measures. Remove a # for millimetres, or for depths.
images: "images"
predict:
  # mm_per_px: 0.025
  # window_pitch_mm: 13.5
  # tube_angle: 30
