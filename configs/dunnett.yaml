# Each treatment against the control, which is the reference level.
data: data/plant_growth.csv
response: weight
predictor: group
contrasts: {group: dunnett}
variables:
  weight: {label: dry weight}
  group: {levels: {ctrl: control, trt1: first treatment, trt2: second treatment}}
study: {subjects: plants, design: experimental}
