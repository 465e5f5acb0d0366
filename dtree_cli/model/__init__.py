"""What a trained model is: its schema, its tree and its file."""
