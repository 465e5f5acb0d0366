"""Translate a model into other languages."""
