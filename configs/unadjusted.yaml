# Crude and adjusted odds ratios in one table, as medical journals print them.
data: data/penguins.csv
response: sex
predictor: [species, body_mass_g]
model: {type: logistic, event_label: being male}
unadjusted: true
baseline_table: {by: sex, columns: [species, island, body_mass_g, flipper_length_mm]}
study: {subjects: penguins}
