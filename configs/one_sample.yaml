# One mean against a stated value: a one-sample t test.
data: data/sleep.csv
response: extra
where: {group: 2}
model: {type: one_sample, null_mean: 0}
variables:
  extra: {label: extra sleep, unit: h}
  group: {label: drug, levels: {1: hyoscyamine, 2: hyoscine}}
study: {subjects: patients}
