"""What the default recipe shows its networks: crops, drawn roots and augmentation, and the losses on them."""
