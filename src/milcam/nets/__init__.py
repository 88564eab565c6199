"""Networks, and the one training loop and one tiled inference that serve them all."""
