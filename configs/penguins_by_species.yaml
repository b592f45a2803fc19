# A batch: two responses for each of three species, with an index and one combined PDF.
data: data/penguins.csv
response: [bill_length_mm, flipper_length_mm]
predictor: body_mass_g
by: species
combine: pdf
variables:
  body_mass_g: {per: 100}
study: {subjects: penguins}
