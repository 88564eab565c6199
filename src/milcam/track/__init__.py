"""Masks for videos and volumes from one point a frame (Lejeune et al. 2018)."""
