"""Show finished results in a terminal, a picture or a page."""
