# Every pair of these columns. None of them is treated as a response.
data: data/penguins.csv
response: body_mass_g
predictor: [flipper_length_mm, bill_length_mm, bill_depth_mm]
model: {type: correlation, method: spearman, colour: species}
study: {subjects: penguins}
