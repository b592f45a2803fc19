# A straight line through a curve: the report says so, and qualifies its claim.
data: data/dnase.csv
response: density
predictor: conc
variables:
  density: {label: optical density}
  conc: {label: DNase concentration, unit: ng/mL}
study: {subjects: assay wells, design: experimental}
