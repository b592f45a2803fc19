# Counts with unequal exposure: damage to cargo ships for each 1,000 months of service.
data: data/ships.csv
response: incidents
predictor: [type, year, period]
model: {type: poisson, exposure: service}
variables:
  type: {label: ship type}
  year: {label: year of construction, type: categorical}
  period: {label: period of operation, type: categorical}
  service: {unit: months, per: 1000}
predict:
  - {type: A, year: 70, period: 75, service: 5000}
