"""What the rules need to plan a run: variants, digests, job sizes and the frozen inputs."""
