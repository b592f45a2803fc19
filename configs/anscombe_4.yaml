# Anscombe's data set 4. All four give the same line, and each a different report.
data: data/anscombe.csv
response: y4
predictor: x4
