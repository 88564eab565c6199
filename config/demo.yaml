# `make demo`: the default recipe with a shorter schedule, which the generated example can afford.
samples: samples.tsv
classifier: {rounds: [100, 50]}
unet: {rounds: [40, 40], student: {steps: 300}}
