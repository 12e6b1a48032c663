"""From a monotone test to its minimal sets."""
