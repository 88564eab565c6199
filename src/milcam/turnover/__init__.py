"""Each root followed through the visits to its window: production, loss and lifespan."""
