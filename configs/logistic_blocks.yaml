# Hierarchical logistic regression: do body measurements tell the sexes apart, given the species?
data: data/penguins.csv
response: sex
blocks: [[species], [body_mass_g, bill_depth_mm]]
model: {type: logistic, event_label: being male}
study: {subjects: penguins}
