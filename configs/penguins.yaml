# One file for every step of a project.
#   dtree columns sample_data/penguins.csv --config configs/penguins.yaml
#   dtree train sample_data/penguins.csv --config configs/penguins.yaml
#   dtree predict penguins.dtree.json sample_data/penguins.csv --config configs/penguins.yaml
#   dtree evaluate penguins.dtree.json sample_data/penguins.csv --config configs/penguins.yaml
#   dtree explain penguins.dtree.json --config configs/penguins.yaml
#   dtree prune penguins.dtree.json --config configs/penguins.yaml
target: species
ignore: [island]
categorical: [year] # a survey, not an amount
na: [unknown]

algorithm: cart
max-depth: 4
output: penguins.dtree.json # at the top level, this is always the model that train saves

predict:
  proba: true
  rule: true

prune:
  max-leaves: 3 # at the top level, this would be for train alone
