# Two categorical columns: the χ² test, or Fisher's if the table is sparse.
data: data/housing.csv
response: Sat
predictor: Infl
model: contingency
variables:
  Sat: {label: satisfaction, levels: [Low, Medium, High]}
  Infl: {label: influence, levels: [Low, Medium, High]}
study: {subjects: tenants}
