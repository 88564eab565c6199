"""Images, and the packed files that stages pass to each other."""
