# Anscombe's data set 1. All four give the same line, and each a different report.
data: data/anscombe.csv
response: y1
predictor: x1
