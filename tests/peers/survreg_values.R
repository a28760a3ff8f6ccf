# Writes survreg_values.json: simulated censored pairs, and what R's survreg makes of them.
# Run from this folder: Rscript survreg_values.R
library(survival)
library(jsonlite)
set.seed(20270103)

run <- function(x, a, b, sd, lower = -Inf, upper = Inf, digits = 6) {
  x <- round(x, digits)
  y <- round(rnorm(length(x), a + b * x, sd), digits)
  side <- (y > upper) - (y < lower)
  y <- pmin(pmax(y, lower), upper)
  fit <- survreg(Surv(ifelse(side < 0, NA, y), ifelse(side > 0, NA, y), type = "interval2") ~ x,
                 dist = "gaussian", control = survreg.control(rel.tolerance = 1e-13, maxiter = 200))
  se <- unname(sqrt(diag(vcov(fit))))
  list(x = x, y = paste0(c("<", "", ">")[side + 2], sprintf("%.*f", digits, y)), line = unname(coef(fit)),
       details = list(scale = fit$scale, intercept_se = se[1], slope_se = se[2], log_scale_se = se[3],
                      log_likelihood = fit$loglik[2]))
}

sets <- list(
  `left-falling` = run(runif(100, 0, 10), 1.5, -0.1, sqrt(0.2), lower = 1),
  right = run(runif(40, 50, 400), 3, 1.05, 12, upper = 300),
  both = run(rlnorm(60, 2, 0.8), 0.3, 0.95, 1.5, lower = 4, upper = 20),
  `per-cell-limits` = run(runif(50, 0, 10), 0.2, 1.1, 0.8, lower = sample(1:3, 50, TRUE), upper = sample(8:10, 50, TRUE)),
  `mostly-censored` = run(runif(50, 0, 10), 0, 1, 1, lower = 8.5),
  `finely-rounded` = run(runif(60, 0, 10), 0, 1, 0.5, lower = 3, digits = 2),
  `none-censored` = run(runif(20, 130, 150), 2, 0.99, 1)
)

write_json(list(source = paste("survival", packageVersion("survival")), sets = sets),
           "survreg_values.json", auto_unbox = TRUE, digits = NA, pretty = TRUE)
