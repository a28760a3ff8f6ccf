# Writes mcr_values.json: simulated pairs, and what R's mcr makes of them.
# Run from this folder: Rscript mcr_values.R
library(mcr)
library(jsonlite)
set.seed(20270102)

simulate <- function(true, a, b, sd) {
  list(x = round(rnorm(length(true), true, sd), 6), y = round(rnorm(length(true), a + b * true, sd), 6))
}
even <- runif(45, 3, 30)
skewed <- rlnorm(61, 2, 1)
sets <- list(`constant-sd` = simulate(even, 0.4, 0.97, 0.5), `constant-cv` = simulate(skewed, 0.05, 1.08, 0.05 * skewed))
levels <- c(5, 20)

# Our name, mcr's name, interval, error ratio. mcr's rank intervals follow other rules, so only its estimates are kept.
cases <- list(
  list("ols", "LinReg", "analytical", 1), list("ols", "LinReg", "jackknife", 1),
  list("wls", "WLinReg", "analytical", 1), list("wls", "WLinReg", "jackknife", 1),
  list("deming", "Deming", "analytical", 1), list("deming", "Deming", "analytical", 0.3),
  list("deming", "Deming", "jackknife", 1), list("deming", "Deming", "jackknife", 2.5),
  list("weighted-deming", "WDeming", "jackknife", 1), list("weighted-deming", "WDeming", "jackknife", 2.5),
  list("passing-bablok", "PaBa", "none", 1), list("passing-bablok-equivariant", "PBequi", "none", 1),
  list("theil-sen", "TS", "none", 1)
)

run <- function(set, case) {
  fit <- mcreg(set$x, set$y, method.reg = case[[2]], error.ratio = case[[4]], slope.measure = "tangent",
               method.ci = if (case[[3]] == "none") "analytical" else case[[3]],
               methodlarge = FALSE, threshold = 1e-13, iter.max = 200)
  kept <- if (case[[3]] == "none") 1 else c(1, 3, 4)
  line <- unname(getCoefficients(fit)[, kept, drop = FALSE])
  bias <- if (case[[3]] == "none") list() else unname(calcBias(fit, levels)[, c(1, 2, 4, 5)])
  list(method = case[[1]], interval = case[[3]], error_ratio = case[[4]],
       intercept = I(line[1, ]), slope = I(line[2, ]), bias = bias)
}

write_json(
  list(source = paste("mcr", packageVersion("mcr")),
       sets = lapply(sets, function(set) c(set, list(fits = lapply(cases, run, set = set))))),
  "mcr_values.json", auto_unbox = TRUE, digits = NA, pretty = TRUE
)
