# The power of the response is estimated from the data, with an interval.
data: data/trees.csv
response: Volume
predictor: [Girth, Height]
variables:
  Volume: {transform: boxcox}
