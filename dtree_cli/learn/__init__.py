"""Grow, prune and score trees."""
