# Prints the seconds that the peer takes for one fit: the best of up to five runs, without start-up.
# Arguments: a CSV file, our method's name, our interval's name.
arguments <- commandArgs(trailingOnly = TRUE)
pairs <- read.csv(arguments[1])
method <- c(ols = "LinReg", wls = "WLinReg", deming = "Deming", `weighted-deming` = "WDeming",
            `passing-bablok` = "PaBa", `passing-bablok-equivariant` = "PBequi", `theil-sen` = "TS")[[arguments[2]]]
interval <- arguments[3]
suppressMessages(library(mcr))

fit <- if (interval == "none") {
  robust <- list(PBequi = robslopes::PassingBablok, TS = robslopes::TheilSen)[[method]]
  function() robust(pairs$x, pairs$y, verbose = FALSE)
} else {
  resampled <- interval %in% c("bootstrap", "bca")
  function() mcreg(pairs$x, pairs$y, method.reg = method, method.ci = if (resampled) "bootstrap" else interval,
                   method.bootstrap.ci = if (interval == "bca") "BCa" else "quantile", nsamples = 999)
}

times <- c()
while (length(times) < 5 && sum(times) < 1) {
  began <- Sys.time()
  capture.output(invisible(fit()))
  times <- c(times, as.numeric(Sys.time() - began, units = "secs"))
}
cat(min(times))
