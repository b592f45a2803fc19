# Repeated medians withstand more outliers than Theil–Sen. The interval is from a seeded bootstrap.
data: data/cars.csv
response: dist
predictor: speed
variables:
  dist: {label: stopping distance, unit: ft}
  speed: {unit: mph}
study: {subjects: cars}
model: {type: siegel, resamples: 1000, seed: 7}
predict: {speed: 15}
