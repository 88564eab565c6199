# The default recipe with more tiles, wider context and larger batches, to keep a GPU busy.
# Its accuracy has not been measured: compare it with the default on your own validation masks.
tiling: {classifier_tiles: 3000, unet_tiles: 5000}
classifier: {crop: 160, batch_size: 48, bag_pairs: 4, rounds: [400, 400, 400]}
unet: {crop: 160, batch_size: 32, drawn_crops: 32, soil_crops: 10, rounds: [500, 500, 500], mask_length: 2700}
