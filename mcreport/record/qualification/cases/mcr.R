# Writes mcr.json: simulated pairs, and what R's mcr makes of them.
library(mcr)
source("writing.R")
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

run <- function(name, case) {
  set <- sets[[name]]
  fit <- mcreg(set$x, set$y, method.reg = case[[2]], error.ratio = case[[4]], slope.measure = "tangent",
               method.ci = if (case[[3]] == "none") "analytical" else case[[3]],
               methodlarge = FALSE, threshold = 1e-13, iter.max = 200)
  line <- getCoefficients(fit)
  expected <- list(intercept.estimate = line[1, 1], slope.estimate = line[2, 1])
  if (case[[3]] != "none") {
    bias <- calcBias(fit, levels)[, c(2, 4, 5)]
    expected <- list(intercept = line[1, -2], slope = line[2, -2], `bias at 5` = bias[1, ], `bias at 20` = bias[2, ])
  }
  fit_case(name, case[[1]], case[[3]], paste("R's mcr", packageVersion("mcr")), expected, tolerance = 1e-9,
           inputs = c(list(levels = levels), if (grepl("deming", case[[1]])) list(error_ratio = case[[4]])))
}

write_cases("mcr", sets, unlist(lapply(names(sets), function(name) lapply(cases, run, name = name)), recursive = FALSE))
