"""Stated limits, set well above real use. Input past one is refused before any long work."""

MAX_COLUMNS = 20_000
MAX_CLASSES = 1_000
MAX_CATEGORIES = 1_000_000
MAX_ROWS = 500_000_000  # a row's position must fit the 30 bits that the grower keeps for it
MAX_RECORD_BYTES = 16 * 2**20
MAX_MODEL_BYTES = 2**30
MAX_CONFIG_BYTES = 2**20
