# Comparisons that were chosen before the data were seen. The weights of each sum to zero.
data: data/plant_growth.csv
response: weight
predictor: group
contrasts:
  group:
    treated against control: {ctrl: -1, trt1: 1/2, trt2: 1/2}
    second against first: {trt1: -1, trt2: 1}
variables:
  weight: {label: dry weight}
study: {subjects: plants, design: experimental}
