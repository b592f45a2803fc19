# The three keys that are required. Labels and units come from the column names.
data: data/penguins.csv
response: body_mass_g
predictor: flipper_length_mm
