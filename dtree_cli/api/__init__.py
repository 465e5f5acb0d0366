"""Each job from start to end, for both the commands and `public`."""
