"""Root segmentation from root/soil labels."""

__version__ = "0.1.0"
