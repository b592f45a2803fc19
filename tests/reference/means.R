# The cases of t tests, repeated measures and contrasts. write_expected.R sources this file.

summarise_afex <- function(data, response, between, within, type) {
  model <- afex::aov_ez("id", response, data, between = between, within = within, type = type)
  corrected <- anova(model, correction = "GG", es = "pes")
  terms <- build_records(
    rownames(corrected), statistic = corrected$F, df = corrected$`num Df`, df_error = corrected$`den Df`,
    p = corrected$`Pr(>F)`, mse = anova(model, correction = "none")$MSE, partial_eta2 = corrected$pes,
    generalised_eta2 = anova(model, es = "ges")$ges, p_uncorrected = anova(model, correction = "none")$`Pr(>F)`)
  details <- suppressWarnings(summary(model))
  keys <- Filter(function(key) all(strsplit(key, ":")[[1]] %in% within), rownames(details$sphericity.tests))
  sphericity <- build_records(
    keys, statistic = details$sphericity.tests[keys, 1], p = details$sphericity.tests[keys, 2],
    greenhouse_geisser = details$pval.adjustments[keys, 1], huynh_feldt = pmin(details$pval.adjustments[keys, 3], 1))
  factor <- within[length(within)]
  pairs <- summary(pairs(emmeans::emmeans(model, factor, model = "multivariate")), infer = TRUE)
  contrasts <- build_records(pairs$contrast, estimate = pairs$estimate, se = pairs$SE, df = pairs$df, p = pairs$p.value, low = pairs$lower.CL)
  list(n = list(subjects = nrow(model$data$wide)), terms = terms, sphericity = sphericity, mean_contrasts = setNames(list(contrasts), factor))
}

summarise_t_test <- function(test) list(
  estimate = unname(test$estimate), se = test$stderr, low = test$conf.int[1], high = test$conf.int[2])

summarise_effect_size <- function(effect) list(estimate = effect[[1]], low = effect$CI_low, high = effect$CI_high)

summarise_dunnett <- function(model, factor) {
  means <- emmeans::emmeans(model, factor)
  contrasts <- emmeans::contrast(means, "trt.vs.ctrl1", reverse = TRUE)
  table <- summary(contrasts, adjust = "none")
  set.seed(1)
  p <- sapply(abs(table$t.ratio), function(t) 1 - mvtnorm::pmvt(
    rep(-t, nrow(table)), rep(t, nrow(table)), df = table$df[1], corr = cov2cor(vcov(contrasts)),
    algorithm = mvtnorm::GenzBretz(1e6, 1e-6)))
  list(mean_contrasts = setNames(list(build_records(table$contrast, estimate = table$estimate, se = table$SE, p = p)), factor))
}

extra <- with(read_data("sleep"), split(extra, group))
test <- t.test(extra[[2]], mu = 1)
write_case("one_sample", list(
  coefficients = list(`(Intercept)` = summarise_t_test(test)), null_mean = get_test(test),
  effect_size = summarise_effect_size(effectsize::cohens_d(extra[[2]], mu = 1))), 1e-5)
test <- t.test(extra[[2]], extra[[1]], paired = TRUE)
write_case("paired", list(
  coefficients = list(`group[2]` = c(summarise_t_test(test), get_test(test))),
  effect_size = summarise_effect_size(effectsize::cohens_d(extra[[2]] - extra[[1]]))), 1e-5)

# Unbalanced, with two between-subjects and two within-subjects factors.
factorial <- read_data("simulated_repeated", "tests/reference/data")
for (type in 2:3) write_case(
  paste0("repeated_type_", type), summarise_afex(factorial, "y", c("arm", "sex"), c("task", "time"), type), 1e-5)

plants <- lm(weight ~ group, read_data("plant_growth"))
write_case("dunnett", summarise_dunnett(plants, "group"), 1e-3)
write_case("dunnett_covariate", summarise_dunnett(lm(weight ~ Diet + Time, transform(chickweight, Diet = factor(paste0("d", Diet)))[chickweight$Time <= 4, ]), "Diet"), 1e-3)
planned <- summary(emmeans::contrast(emmeans::emmeans(plants, "group"), list(treated = c(-1, 0.5, 0.5), second = c(0, -1, 1))))
write_case("planned_contrasts", list(planned_contrasts = build_wald_records(planned$contrast, planned$estimate, planned$SE, planned$df)))
