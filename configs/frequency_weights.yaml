# A file of counts: each row stands for `Freq` applicants.
data: data/admissions.csv
weights: {column: Freq, type: frequency}
response: Admit
predictor: Gender
covariates: Dept
model: {type: logistic, event_label: admission}
variables:
  Admit: {label: decision, levels: {Rejected: rejected, Admitted: admitted}}
  Gender: {levels: {Male: male, Female: female}}
  Dept: {label: department}
study: {subjects: applicants}
