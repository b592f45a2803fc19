# Groups measured on several occasions, with a column for each occasion: a mixed-design ANOVA.
data: data/weight_loss.csv
reshape: {columns: {wl1: 1, wl2: 2, wl3: 3}, names_to: month, values_to: loss}
response: loss
predictor: [group, month]
model: repeated_measures
variables:
  loss: {label: weight loss, unit: lb}
  group: {levels: {Control: control, Diet: diet, DietEx: diet and exercise}}
study: {subjects: participants, design: experimental}
