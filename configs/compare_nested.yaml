# A full model against smaller ones, all on the rows that every one of them can use.
data: data/penguins.csv
response: body_mass_g
predictor: [flipper_length_mm, species, sex]
compare:
  Flipper alone: {predictor: flipper_length_mm}
  Without sex: {predictor: [flipper_length_mm, species]}
