# A derived column: the change from before to after treatment, compared between groups.
data: data/anorexia.csv
derive: {gain: Postwt - Prewt}
response: gain
predictor: Treat
variables:
  gain: {label: weight gain, unit: lb}
  Prewt: {label: initial weight}
  Postwt: {label: final weight}
  Treat:
    label: treatment
    levels: {Cont: control, CBT: cognitive behavioural therapy, FT: family therapy}
study: {subjects: patients, design: experimental}
