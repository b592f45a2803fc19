# Anscombe's data set 2. All four give the same line, and each a different report.
data: data/anscombe.csv
response: y2
predictor: x2
