# A named curve finds its own starting values.
data: data/puromycin.csv
response: rate
predictor: conc
where: {state: treated}
variables:
  rate: {label: reaction rate, unit: counts/min²}
  conc: {label: substrate concentration, unit: ppm}
study: {subjects: assays, design: experimental}
model: {type: nonlinear, curve: michaelis_menten}
predict: {conc: 0.4}
