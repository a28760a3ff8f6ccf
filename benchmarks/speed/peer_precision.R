# Prints the seconds that lme4 takes to read a precision study and estimate each material's between-day and
# repeatability variances. In a balanced design, REML gives the ANOVA estimates unless one of those is negative.
# Arguments: a CSV file, and the number of runs to take the best of.
arguments <- commandArgs(trailingOnly = TRUE)
suppressMessages(library(lme4))

analyse <- function() {
  results <- read.csv(arguments[1])
  lapply(split(results, results[c("Analyte", "Level")]), function(material) {
    VarCorr(suppressMessages(lmer(Result ~ 1 + (1 | Day), material)))
  })
}

cat(min(replicate(as.integer(arguments[2]), system.time(analyse(), gcFirst = FALSE)[["elapsed"]])))
