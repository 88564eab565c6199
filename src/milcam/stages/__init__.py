"""The stages from labelled images to masks."""
