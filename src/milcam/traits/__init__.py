"""From a mask to root length, diameter and the other traits."""
