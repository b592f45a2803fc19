# A yes-or-no response: the sex of a penguin from its body mass and species.
data: data/penguins.csv
response: sex  # the event is the level that is not the reference: male
predictor: [body_mass_g, species]
model: {type: logistic, event_label: being male}
variables:
  body_mass_g: {per: 100}
study: {subjects: penguins}
predict:
  - {body_mass_g: 3700, species: Adelie}
