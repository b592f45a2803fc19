# Blocks of predictors entered in turn, with the change in R² at each step.
data: data/penguins.csv
response: body_mass_g
blocks:
  - [flipper_length_mm]
  - [bill_length_mm, bill_depth_mm]
  - [sex]
where: {species: Adelie}
study: {subjects: Adélie penguins}
