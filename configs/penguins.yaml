# Bill length against body mass in Adélie penguins: a sound straight line.
data: data/penguins.csv
response: bill_length_mm
predictor: body_mass_g
where: {species: Adelie}
variables:
  bill_length_mm: {label: bill length, unit: mm}
  body_mass_g: {label: body mass, unit: g, per: 100}
study:
  subjects: Adélie penguins
  source: >
    Adult penguins were measured on three islands of the Palmer Archipelago, Antarctica, from 2007
    to 2009, by Gorman, Williams and Fraser.
predict:
  - {body_mass_g: 3500}
