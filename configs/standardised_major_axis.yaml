# Allometry: does mass scale as the cube of a length?
data: data/penguins.csv
response: body_mass_g
predictor: flipper_length_mm
where: {species: Gentoo}
variables:
  body_mass_g: {transform: log10}
  flipper_length_mm: {transform: log10}
study: {subjects: Gentoo penguins}
model: standardised_major_axis
null_slope: 3
