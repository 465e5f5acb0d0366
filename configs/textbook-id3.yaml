# The ID3 tree of the textbooks, and its gains.
#   dtree train sample_data/playtennis.csv --config configs/textbook-id3.yaml
#   dtree gain-table sample_data/playtennis.csv --config configs/textbook-id3.yaml
target: PlayTennis
ignore: [Day]
algorithm: id3
cv: 0 # 14 rows are too few to hold any out

gain-table: # for this command alone
  steps: true
