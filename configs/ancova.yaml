# A common slope and adjusted means, with a check that the slopes are parallel.
data: data/penguins.csv
response: bill_depth_mm
predictor: [bill_length_mm, species]
study: {subjects: penguins}
