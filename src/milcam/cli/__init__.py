"""The `milcam` command."""
