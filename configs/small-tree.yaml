# A tree that fits on a slide.
#   dtree train sample_data/penguins.csv --config configs/small-tree.yaml
max-leaves: 6
min-leaf: 5 # no leaf rests on fewer rows
