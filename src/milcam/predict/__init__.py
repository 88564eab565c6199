"""A trained model applied to a season of images."""
