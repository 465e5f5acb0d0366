"""Read tables, decide the types and roles of their columns, and encode them."""
