# Two categorical predictors and their interaction, in an experiment.
data: data/toothgrowth.csv
response: len
predictor: [supp, dose]
interactions: [[supp, dose]]
variables:
  len: {label: odontoblast length, unit: µm}
  supp: {label: supplement}
  dose: {label: dose, unit: mg/day, type: categorical}
study: {subjects: guinea pigs, design: experimental}
