"""A random sample of the season, put right by the user, and the totals with intervals that follow from it."""
