# The config of each reference case. `data` is relative to the repository's root.
# write_expected.R has the R call of the same name.

# ---- Simple regression

anscombe_1:
  data: configs/data/anscombe.csv
  response: y1
  predictor: x1

anscombe_2:
  data: configs/data/anscombe.csv
  response: y2
  predictor: x2
  standard_errors: hc3

anscombe_3:
  data: configs/data/anscombe.csv
  response: y3
  predictor: x3
  standard_errors: hc3

anscombe_4:
  data: configs/data/anscombe.csv
  response: y4
  predictor: x4

cars_excluded:
  data: configs/data/cars.csv
  response: dist
  predictor: speed
  where: {speed: {min: 7, max: 24}}
  exclude: [{row: 49, reason: the brakes failed}]

cars_hc3:
  data: configs/data/cars.csv
  response: dist
  predictor: speed
  standard_errors: hc3
  predict: [{speed: 21}]

cars_origin:
  data: configs/data/cars.csv
  response: dist
  predictor: speed
  intercept: false
  standard_errors: classical

dnase_straight:
  data: configs/data/dnase.csv
  response: density
  predictor: conc
  standard_errors: hc3

lake_trend:
  data: configs/data/lake_huron.csv
  response: level
  predictor: year
  order: year
  standard_errors: hc3

mpg_weight:
  data: configs/data/mtcars.csv
  response: mpg
  predictor: wt
  id: car

no_relationship:
  data: configs/data/iris.csv
  response: Sepal.Width
  predictor: Petal.Length
  where: {Species: setosa}

penguins:
  data: configs/data/penguins.csv
  response: bill_length_mm
  predictor: body_mass_g
  where: {species: Adelie}
  variables: {bill_length_mm: {label: bill length, unit: mm}, body_mass_g: {label: body mass, unit: g, per: 100}}
  study: {subjects: Adélie penguins}
  predict: [{body_mass_g: 3500}]

sparrows:
  data: configs/data/sparrows.csv
  response: wing
  predictor: age
  variables: {wing: {label: wing length, unit: cm}, age: {unit: days}}
  predict: [{age: 7}, {age: 13}]

sparrows_99:
  data: configs/data/sparrows.csv
  response: wing
  predictor: age
  confidence: 0.99
  purpose: prediction
  predict: [{age: 10}, {age: 60}]

stars:
  data: configs/data/stars.csv
  response: log.light
  predictor: log.Te
  standard_errors: hc3

trees_classical:
  data: configs/data/trees.csv
  response: Volume
  predictor: Girth
  standard_errors: classical
  predict: [{Girth: 12}]

trees_girth:
  data: configs/data/trees.csv
  response: Volume
  predictor: Girth
  standard_errors: hc3

# ---- Multiple regression, ANOVA, ANCOVA and correlation

cars_quadratic:
  data: configs/data/cars.csv
  response: dist
  predictor: speed
  variables: {speed: {degree: 2}}
  standard_errors: classical
  predict: [{speed: 21}]

iris_anova:
  data: configs/data/iris.csv
  response: Sepal.Length
  predictor: Species
  standard_errors: classical

iris_anova_auto:
  data: configs/data/iris.csv
  response: Sepal.Length
  predictor: Species

kendall:
  data: configs/data/mtcars.csv
  response: disp
  predictor: wt
  model: {type: correlation, method: kendall}

mpg_blocks:
  data: configs/data/mtcars.csv
  response: mpg
  blocks: [[wt], [hp, qsec]]
  standard_errors: classical

mpg_centred:
  data: configs/data/mtcars.csv
  response: mpg
  predictor: [wt, hp]
  interactions: [[wt, hp]]
  variables: {wt: {centre: true}, hp: {centre: true}}
  standard_errors: hc3

mpg_collinear:
  data: configs/data/mtcars.csv
  response: mpg
  predictor: [disp, hp, wt]
  standard_errors: classical

mpg_cylinders:
  data: configs/data/mtcars.csv
  response: mpg
  predictor: [wt, cyl]
  variables: {cyl: {type: categorical, reference: 8}}
  standard_errors: classical

mpg_moderation:
  data: configs/data/mtcars.csv
  response: mpg
  predictor: [wt, hp]
  interactions: [[wt, hp]]
  standard_errors: classical

pearson:
  data: configs/data/mtcars.csv
  response: disp
  predictor: [hp, wt]
  model: correlation

penguins_ancova:
  data: configs/data/penguins.csv
  response: bill_depth_mm
  predictor: [bill_length_mm, species]
  standard_errors: classical

penguins_slopes:
  data: configs/data/penguins.csv
  response: body_mass_g
  predictor: [flipper_length_mm, species]
  interactions: [[flipper_length_mm, species]]
  standard_errors: classical

penguins_slopes_hc3:
  data: configs/data/penguins.csv
  response: body_mass_g
  predictor: [flipper_length_mm, species, sex]
  interactions: [[flipper_length_mm, species]]
  standard_errors: hc3

penguins_type_3:
  data: configs/data/penguins.csv
  response: body_mass_g
  predictor: [species, sex]
  interactions: [[species, sex]]
  sums_of_squares: 3
  standard_errors: classical

penguins_unbalanced:
  data: configs/data/penguins.csv
  response: bill_depth_mm
  predictor: species

sleep_clustered:
  data: configs/data/sleepstudy.csv
  response: Reaction
  predictor: Days
  cluster: Subject

spearman:
  data: configs/data/mtcars.csv
  response: disp
  predictor: wt
  model: {type: correlation, method: spearman}

tooth_slopes:
  data: configs/data/toothgrowth.csv
  response: len
  predictor: [dose, supp]
  interactions: [[supp, dose]]
  variables: {dose: {transform: log}}
  standard_errors: hc3

trees:
  data: configs/data/trees.csv
  response: Volume
  predictor: [Girth, Height]
  predict: [{Girth: 12, Height: 75}]
  standard_errors: classical

trees_isometry:
  data: configs/data/trees.csv
  response: Volume
  predictor: Girth
  variables: {Volume: {transform: log}, Girth: {transform: log}}
  null_slope: 2
  standard_errors: classical

trees_log:
  data: configs/data/trees.csv
  response: Volume
  predictor: [Girth, Height]
  variables: {Volume: {transform: log}, Girth: {transform: log}, Height: {transform: log}}
  predict: [{Girth: 12, Height: 75}]
  standard_errors: classical

warpbreaks_two_way:
  data: configs/data/warpbreaks.csv
  response: breaks
  predictor: [wool, tension]
  interactions: [[wool, tension]]
  variables: {breaks: {transform: log}, tension: {levels: [L, M, H]}}
  standard_errors: classical

# ---- Generalised least squares, robust lines, axes and Box-Cox

gls_ar1:
  data: configs/data/lake_huron.csv
  response: level
  predictor: year
  order: year
  model: {type: gls, correlation: ar1}
  standard_errors: classical

gls_combined:
  data: configs/data/penguins.csv
  response: body_mass_g
  predictor: [flipper_length_mm, species]
  model: {type: gls, variance: {ident: species, exp: bill_depth_mm}}

gls_const_power:
  data: tests/reference/data/simulated_fan.csv
  response: crop
  predictor: size
  model: {type: gls, variance: {const_power: size}}

gls_exp:
  data: configs/data/cars.csv
  response: dist
  predictor: speed
  model: {type: gls, variance: {exp: speed}}

gls_fixed:
  data: configs/data/cars.csv
  response: dist
  predictor: speed
  model: {type: gls, variance: {fixed: speed}}

gls_ident:
  data: configs/data/iris.csv
  response: Sepal.Length
  predictor: Species
  model: {type: gls, variance: {ident: Species}}

gls_power:
  data: configs/data/cars.csv
  response: dist
  predictor: speed
  model: {type: gls, variance: {power: speed}}

huber:
  data: configs/data/cars.csv
  response: dist
  predictor: speed
  model: huber

lts:
  data: configs/data/stars.csv
  response: log.light
  predictor: log.Te
  model: lts

major_axis:
  data: configs/data/penguins.csv
  response: bill_depth_mm
  predictor: bill_length_mm
  where: {species: Gentoo}
  model: major_axis

siegel:
  data: configs/data/sparrows.csv
  response: wing
  predictor: age
  model: siegel

standardised_major_axis:
  data: configs/data/penguins.csv
  response: bill_depth_mm
  predictor: bill_length_mm
  where: {species: Gentoo}
  model: standardised_major_axis

theil_sen:
  data: configs/data/sparrows.csv
  response: wing
  predictor: age
  model: theil_sen

trees_boxcox:
  data: configs/data/trees.csv
  response: Volume
  predictor: [Girth, Height]
  variables: {Volume: {transform: boxcox}}

# ---- Curves

dnase_dose_response:
  data: configs/data/dnase.csv
  response: density
  predictor: conc
  model: {type: nonlinear, curve: dose_response}
  standard_errors: classical

dnase_logistic:
  data: configs/data/dnase.csv
  response: density
  predictor: conc
  variables: {conc: {transform: log}}
  model: {type: nonlinear, curve: logistic}
  standard_errors: classical

dnase_saturation:
  data: configs/data/dnase.csv
  response: density
  predictor: conc
  model: {type: nonlinear, curve: michaelis_menten}
  standard_errors: classical

loblolly_gompertz:
  data: configs/data/loblolly.csv
  response: height
  predictor: age
  model: {type: nonlinear, curve: gompertz}
  standard_errors: classical

loblolly_von_bertalanffy:
  data: configs/data/loblolly.csv
  response: height
  predictor: age
  model: {type: nonlinear, curve: von_bertalanffy}
  standard_errors: classical

mpg_exponential:
  data: configs/data/mtcars.csv
  response: mpg
  predictor: wt
  model: {type: nonlinear, curve: exponential}
  standard_errors: classical

custom_expression:
  data: configs/data/dnase.csv
  response: density
  predictor: conc
  model: {type: nonlinear, expression: max * x / (K + x), start: {max: 2, K: 1}}
  standard_errors: classical

puromycin_asymptotic:
  data: configs/data/puromycin.csv
  response: rate
  predictor: conc
  where: {state: treated}
  model: {type: nonlinear, curve: asymptotic}
  standard_errors: classical

trees_power:
  data: configs/data/trees.csv
  response: Volume
  predictor: Girth
  model: {type: nonlinear, curve: power}
  standard_errors: classical

# ---- Generalised, mixed and additive models

gam:
  data: configs/data/mcycle.csv
  response: accel
  predictor: times
  model: gam
  standard_errors: classical
  predict: [{times: 10}, {times: 20}, {times: 30}, {times: 45}]

gamma:
  data: configs/data/trees.csv
  response: Volume
  predictor: [Girth, Height]
  model: gamma
  variables: {Girth: {transform: log}, Height: {transform: log}}
  predict: [{Girth: 12, Height: 75}]
  standard_errors: classical

logistic:
  data: configs/data/mtcars.csv
  response: am
  predictor: wt
  model: logistic
  predict: [{wt: 3}]
  standard_errors: classical

logistic_overdispersed:
  data: tests/reference/data/simulated_nests.csv
  response: hatched
  predictor: light
  model: {type: logistic, trials: eggs}
  standard_errors: quasi

logistic_text:
  data: configs/data/penguins.csv
  response: sex
  predictor: [body_mass_g, species]
  model: logistic
  standard_errors: classical

logistic_trials:
  data: configs/data/menarche.csv
  response: Menarche
  predictor: Age
  model: {type: logistic, trials: Total}
  standard_errors: classical

mixed_intercept:
  data: configs/data/sleepstudy.csv
  response: Reaction
  predictor: Days
  model: {type: mixed, group: Subject}
  standard_errors: classical

mixed_split_plot:
  data: configs/data/oats.csv
  response: yield
  predictor: [variety, nitrogen]
  interactions: [[variety, nitrogen]]
  model: {type: mixed, group: [block, variety], nested: true}
  standard_errors: classical

mixed_crossed:
  data: configs/data/simulated_priming.csv
  response: latency_ms
  predictor: priming
  model: {type: mixed, group: [subject, item], slopes: {subject: [priming]}}
  standard_errors: classical

mixed_three_levels:
  data: tests/reference/data/simulated_groups.csv
  response: y
  predictor: [x, f]
  model: {type: mixed, group: [site, plot, tree], nested: true}
  standard_errors: classical

mixed_singular:
  data: tests/reference/data/simulated_groups.csv
  response: y
  predictor: [x, f]
  model: {type: mixed, group: [site, observer], nested: false, slopes: {observer: x}}
  standard_errors: classical

mixed_binomial:
  data: tests/reference/data/simulated_groups.csv
  response: events
  predictor: [x, f]
  interactions: [[x, f]]
  model: {type: logistic, trials: size, group: [site, observer], nested: false}
  standard_errors: classical

mixed_poisson:
  data: tests/reference/data/simulated_groups.csv
  response: count
  predictor: [x, f]
  model: {type: poisson, exposure: size, group: [site, plot], nested: true, slopes: {site: x}}
  standard_errors: classical

mixed_negative_binomial:
  data: configs/data/grouse_ticks.csv
  response: ticks
  predictor: [altitude, year]
  variables: {year: {type: categorical}}
  model: {type: negative_binomial, group: [location, brood], nested: true}
  standard_errors: classical

mixed_slope:
  data: configs/data/sleepstudy.csv
  response: Reaction
  predictor: Days
  model: {type: mixed, group: Subject, slopes: [Days]}

mixed_unbalanced:
  data: configs/data/chickweight.csv
  response: weight
  predictor: [Time, Diet]
  variables: {Diet: {type: categorical}}
  model: {type: mixed, group: Chick, slopes: [Time]}

negative_binomial:
  data: configs/data/quine.csv
  response: Days
  predictor: [Eth, Age]
  model: negative_binomial
  standard_errors: classical

mann_whitney:
  data: configs/data/warpbreaks.csv
  response: breaks
  predictor: wool
  model: rank

mann_whitney_exact:
  data: configs/data/sleepstudy.csv
  response: Reaction
  predictor: Days
  model: rank
  where: {Days: [0, 3]}

signed_rank:
  data: configs/data/sleepstudy.csv
  response: Reaction
  predictor: Days
  model: {type: rank, subject: Subject}
  where: {Days: [0, 3]}

friedman:
  data: configs/data/sleepstudy.csv
  response: Reaction
  predictor: Days
  model: {type: rank, subject: Subject}

kruskal_wallis:
  data: configs/data/chickweight.csv
  response: weight
  predictor: Diet
  model: rank
  where: {Time: 21}

contingency:
  data: configs/data/housing.csv
  response: Sat
  predictor: Infl
  model: contingency

contingency_fisher:
  data: configs/data/mtcars.csv
  response: gear
  predictor: carb
  model: contingency

contingency_risks:
  data: configs/data/quine.csv
  response: Lrn
  predictor: Sex
  model: contingency

ordinal:
  data: configs/data/housing.csv
  response: Sat
  predictor: [Infl, Cont]
  model: ordinal
  variables: {Sat: {levels: [Low, Medium, High]}, Infl: {levels: [Low, Medium, High]}}

poisson_exposure:
  data: configs/data/ships.csv
  response: incidents
  predictor: [type, year, period]
  model: {type: poisson, exposure: service}
  variables: {year: {type: categorical}, period: {type: categorical}}
  standard_errors: classical

poisson_overdispersed:
  data: configs/data/warpbreaks.csv
  response: breaks
  predictor: [wool, tension]
  model: poisson
  standard_errors: quasi

# Default standard errors, and weights
firth_rare:
  data: configs/data/mtcars.csv
  response: vs
  predictor: [wt, disp]
  model: logistic

firth_separated:
  data: configs/data/mtcars.csv
  response: vs
  predictor: [drat, cyl]
  model: logistic
  variables: {cyl: {type: categorical}}

precision_weights_linear:
  data: configs/data/mtcars.csv
  response: mpg
  predictor: [wt, hp]
  weights: {column: carb, type: precision}
  standard_errors: classical

precision_weights_gamma:
  data: configs/data/mtcars.csv
  response: mpg
  predictor: [wt, hp]
  model: gamma
  weights: {column: carb, type: precision}
  standard_errors: classical

precision_weights_negative_binomial:
  data: configs/data/mtcars.csv
  response: hp
  predictor: wt
  model: negative_binomial
  weights: {column: carb, type: precision}
  standard_errors: classical

sampling_weights_linear:
  data: configs/data/mtcars.csv
  response: mpg
  predictor: [wt, hp]
  weights: {column: qsec, type: sampling}

sampling_weights_logistic:
  data: configs/data/mtcars.csv
  response: am
  predictor: wt
  model: logistic
  weights: {column: qsec, type: sampling}
tobit:
  data: configs/data/tobin.csv
  response: durable
  predictor: [age, quant]
  model: {type: tobit, lower: 0}
  standard_errors: classical

one_sample:
  data: configs/data/sleep.csv
  response: extra
  where: {group: 2}
  model: {type: one_sample, null_mean: 1}

paired:
  data: configs/data/sleep.csv
  response: extra
  predictor: group
  model: {type: repeated_measures, subject: ID}

repeated_type_2:
  data: tests/reference/data/simulated_repeated.csv
  response: y
  predictor: [arm, sex, task, time]
  model: {type: repeated_measures, subject: id}
  sums_of_squares: 2
  standard_errors: classical

repeated_type_3:
  data: tests/reference/data/simulated_repeated.csv
  response: y
  predictor: [arm, sex, task, time]
  model: {type: repeated_measures, subject: id}
  sums_of_squares: 3
  standard_errors: classical

dunnett:
  data: configs/data/plant_growth.csv
  response: weight
  predictor: group
  contrasts: {group: dunnett}

dunnett_covariate:
  data: configs/data/chickweight.csv
  response: weight
  predictor: [Diet, Time]
  where: {Time: {max: 4}}
  variables: {Diet: {levels: {1: d1, 2: d2, 3: d3, 4: d4}}}
  contrasts: {Diet: dunnett}
  standard_errors: classical

planned_contrasts:
  data: configs/data/plant_growth.csv
  response: weight
  predictor: group
  contrasts: {group: {treated: {ctrl: -1, trt1: 1/2, trt2: 1/2}, second: {trt1: -1, trt2: 1}}}

scales:
  data: configs/data/personality.csv
  scales:
    agreeableness: {items: [A1, A2, A3, A4, A5], reverse: [A1], range: [1, 6], min_items: 4, score: sum}
    neuroticism: {items: [N1, N2, N3, N4, N5]}
  response: agreeableness
  predictor: neuroticism
  standard_errors: classical

frequency_weights:
  data: configs/data/admissions.csv
  response: Admit
  predictor: Gender
  model: logistic
  weights: {column: Freq, type: frequency}
  standard_errors: classical

blocks_logistic:
  data: configs/data/penguins.csv
  response: sex
  blocks: [[species], [body_mass_g, bill_depth_mm]]
  interactions: [[species, body_mass_g]]
  model: logistic
  standard_errors: classical

blocks_quasi:
  data: configs/data/warpbreaks.csv
  response: breaks
  blocks: [[wool], [tension]]
  model: poisson
  standard_errors: quasi

blocks_ordinal:
  data: configs/data/housing.csv
  response: Sat
  blocks: [[Type], [Infl, Cont]]
  model: ordinal
  variables: {Sat: {levels: [Low, Medium, High]}}

unadjusted_logistic:
  data: configs/data/penguins.csv
  response: sex
  predictor: [species, body_mass_g, bill_depth_mm]
  model: logistic
  unadjusted: true
  standard_errors: classical

unadjusted_linear:
  data: configs/data/mtcars.csv
  response: mpg
  predictor: wt
  covariates: drat
  unadjusted: true
  standard_errors: classical

johnson_neyman:
  data: configs/data/mtcars.csv
  response: mpg
  predictor: [hp, wt]
  interactions: [[hp, wt]]
  standard_errors: classical

johnson_neyman_logistic:
  data: configs/data/penguins.csv
  response: sex
  predictor: [body_mass_g, species]
  interactions: [[species, body_mass_g]]
  where: {species: [Adelie, Chinstrap]}
  model: logistic
  standard_errors: classical

baseline_table:
  data: configs/data/penguins.csv
  response: body_mass_g
  predictor: flipper_length_mm
  baseline_table: {by: species, columns: [sex, bill_length_mm]}

mediation:
  data: configs/data/mtcars.csv
  response: mpg
  predictor: disp
  covariates: am
  model: {type: mediation, mediator: [wt, hp]}
  standard_errors: classical
