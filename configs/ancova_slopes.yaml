# A slope for each group, and which slopes differ.
data: data/penguins.csv
response: body_mass_g
predictor: [flipper_length_mm, species]
interactions: [[flipper_length_mm, species]]
study: {subjects: penguins}
