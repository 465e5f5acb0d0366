"""Gain tables, rules, importances and explanations, as plain data."""
