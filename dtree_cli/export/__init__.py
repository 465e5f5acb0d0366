"""Translate a model into other languages."""

from typing import Literal

Language = Literal["sql", "python", "dot", "mermaid"]
DialectName = Literal["sqlite", "duckdb", "postgres", "spark"]
