"""Pictures. Importing a module here imports matplotlib, which is optional."""
