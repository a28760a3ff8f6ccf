# The layout of a file of cases. Run each script from this folder, as in: Rscript mcr.R
R_VERSION <- paste0("R ", getRversion())

write_cases <- function(name, data, cases) {
  lines <- function(items) vapply(items, function(item) as.character(jsonlite::toJSON(item, auto_unbox = TRUE, digits = NA, na = "null")), "")
  writeLines(c('{"data": {', paste0('"', names(data), '": ', lines(data), collapse = ",\n"),
               '}, "cases": [', paste(lines(cases), collapse = ",\n"), "]}"), paste0(name, ".json"))
}

fit_case <- function(data, method, interval, source, expected, ..., inputs = list()) {
  ratio <- if (is.null(inputs$error_ratio)) "" else paste(", error ratio", inputs$error_ratio)
  list(section = "Estimators", title = paste0(method, ", interval ", interval, ratio, ", on the ", data, " data"),
       source = source, runner = "fit", data = data, inputs = c(list(method = method, interval = interval), inputs),
       expected = lapply(expected, unname), ...)
}

# Absolute tolerances, as a share of each interval's width.
of_width <- function(expected, share) lapply(expected, function(row) signif(share * unname(row[3] - row[2]), 2))

as_cells <- function(value, side, digits = 6) paste0(c("<", "", ">")[side + 2], sprintf("%.*f", digits, value))
