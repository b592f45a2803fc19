# Anscombe's data set 3. All four give the same line, and each a different report.
data: data/anscombe.csv
response: y3
predictor: x3
